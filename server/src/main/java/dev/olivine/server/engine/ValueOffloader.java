package dev.olivine.server.engine;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.ValueTiering;
import dev.olivine.storage.value.Entry;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Frees memory by dropping values that the log holds.
 *
 * <p>Most values are in the log as they were stored. One that was appended to or copied is not, so
 * it is logged once more as a SET that changes nothing, and dropped when that is written.
 */
final class ValueOffloader implements ValueOffloading, ValueTiering.Backing {
    /** One step frees this fraction of the limit, up to the maximum below. */
    private static final int STEPS_PER_LIMIT = 1024;

    private static final int MAX_STEP_BYTES = 64 * 1024;

    /** After so many rounds of the shards that freed nothing, values in use go too. */
    private static final int PATIENT_ROUNDS = 3;

    private final Engine engine;
    private final UnitOfWork work;
    private final boolean canDrop;
    private final RecentValueKeys fresh = new RecentValueKeys();
    private int nextShard = -1;
    private boolean dropped;

    ValueOffloader(Engine engine, UnitOfWork work) {
        this.engine = engine;
        this.work = work;
        // A replay has no log to put a value in, and leaves those that it reads on disk anyway.
        this.canDrop = !engine.log().equals(EffectLog.NONE);
    }

    @Override
    public boolean holds(ValueLocation location) {
        boolean holds = engine.values().holds(location);
        dropped |= holds;
        return holds;
    }

    @Override
    public void write(int database, Entry entry) {
        work.effects().addSet(database, entry.key(), entry.value(), entry);
    }

    @Override
    public void noteSet(int database, Key key) {
        fresh.add(database, key.hash());
    }

    @Override
    public boolean logArgument(int database, Key key, Bytes value) {
        // Only a SET of its own tells the entry where in the log its value is.
        work.logSet(database, key, value);
        return true;
    }

    @Override
    public boolean dropSome() {
        dropped = false;
        return canDrop && (dropFresh() || sweep());
    }

    private boolean dropFresh() {
        if (!dropWritten() && fresh.isFull()) {
            // Replies run ahead of the log's file. Waiting for it beats pushing out older values.
            return engine.log().awaitWritten(work.lastWritePosition()) && dropWritten();
        }
        return dropped;
    }

    private boolean dropWritten() {
        for (boolean written = true; written && !fresh.isEmpty(); ) {
            String refusal = work.begin(Key.shardSet(fresh.hash()));
            try {
                written =
                        refusal == null
                                && work.keyspace()
                                        .tiering()
                                        .offloadIfUnused(fresh.database(), fresh.hash(), this);
            } finally {
                work.end();
            }
            if (written) {
                fresh.remove();
            }
        }
        return dropped;
    }

    private boolean sweep() {
        long step = Math.clamp(engine.limit().bytes() / STEPS_PER_LIMIT, 1, MAX_STEP_BYTES);
        if (nextShard < 0) {
            nextShard = ThreadLocalRandom.current().nextInt(Keyspace.SHARDS);
        }
        for (int round = 0; ; round++) {
            boolean anyWarm = false;
            long position = 0;
            for (int i = 0; i < Keyspace.SHARDS && !dropped; i++) {
                nextShard = (nextShard + 1) % Keyspace.SHARDS;
                engine.log().awaitRoom();
                String refusal = work.begin(1L << nextShard);
                try {
                    if (refusal != null) {
                        return false;
                    }
                    anyWarm |=
                            work.keyspace()
                                    .tiering()
                                    .offload(nextShard, step, round >= PATIENT_ROUNDS, this);
                } finally {
                    position = Math.max(position, work.end());
                }
            }
            if (dropped || !anyWarm) {
                return dropped;
            }
            if (!engine.log().awaitWritten(position)) {
                return false;
            }
        }
    }
}
