package dev.olivine.server.engine;

import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.storage.keyspace.Defragmenter;
import dev.olivine.storage.keyspace.Keyspace;

/**
 * Makes room for a write: by defragmenting if the heap is short, then by dropping values that are
 * on disk, and then by eviction. Whoever needs the room does the work, with no shard locked, so
 * writers cannot outrun it.
 */
public final class MemoryReclaimer {
    private final Engine engine;
    private final UnitOfWork work;
    private int nextShard;

    /** Takes its caller's unit of work, which must hold no lock during a call. */
    public MemoryReclaimer(Engine engine, UnitOfWork work) {
        this.engine = engine;
        this.work = work;
    }

    /** Makes room for a command that stores about this much, and returns whether it may start. */
    public boolean makeRoom(long bytes) {
        DataLimit limit = engine.limit();
        while (!limit.admits(bytes)) {
            work.keyspace().endReservation();
            if ((!limit.heapAdmits(bytes) && defragmentSome()) || work.offloading().dropSome()) {
                continue;
            }
            boolean evicts = limit.isExceeded();
            if (evicts && engine.evictor().evict(engine, work)) {
                continue;
            }
            // Others may have made room, or taken it. With every shard locked, all is counted.
            work.begin(Keyspace.ALL_SHARDS);
            try {
                if (evicts || !limit.isExceeded()) {
                    return limit.admits(bytes);
                }
            } finally {
                work.end();
            }
        }
        return true;
    }

    /**
     * Returns whether a command may start that runs at {@code maxmemory} but adds a little data.
     */
    public boolean makeRoomInReserve() {
        return engine.limit().hasReserve() || makeRoom(0) || engine.limit().hasReserve();
    }

    /** Evacuates a slab of the next shard that has one worth it. Returns false if none has. */
    private boolean defragmentSome() {
        for (int i = 0; i < Keyspace.SHARDS; i++) {
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
            work.begin(1L << nextShard);
            try {
                if (Defragmenter.step(work.keyspace(), nextShard, Defragmenter.Tolerance.LOW)) {
                    return true;
                }
            } finally {
                work.end();
            }
        }
        return false;
    }
}
