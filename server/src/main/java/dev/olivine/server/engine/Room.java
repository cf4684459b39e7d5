package dev.olivine.server.engine;

import dev.olivine.storage.Keyspace;

/**
 * Makes room under {@code maxmemory}: first by dropping values that are on disk, then by eviction.
 * Whoever needs the room does the work, with no shard locked, so writers cannot outrun it.
 */
public final class Room {
    private final Engine engine;
    private final Work work;
    private final Cooler cooler;

    /** Takes its user's work, which must be idle during each call. */
    public Room(Engine engine, Work work) {
        this.engine = engine;
        this.work = work;
        this.cooler = new Cooler(engine, work);
    }

    /** Whether a command that stores about this much may start, after any room is made for it. */
    public boolean make(long bytes) {
        while (!engine.limit().admits(bytes)) {
            if (!cooler.dropSome()
                    && !(engine.limit().isExceeded() && engine.evictor().evict(engine, work))) {
                // Others may have made the room. With every shard locked, all of that is counted.
                work.begin(Keyspace.ALL_SHARDS);
                work.end();
                return engine.limit().admits(bytes);
            }
        }
        return true;
    }
}
