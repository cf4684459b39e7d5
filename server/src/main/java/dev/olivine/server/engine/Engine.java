package dev.olivine.server.engine;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.StoredValues;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.function.Consumer;

/**
 * A keyspace, and the rules under which a {@link UnitOfWork} changes it. A server has one for its
 * clients, and a variant on the same keyspace for each source of effects that it replays.
 *
 * @param abort ends the server, when the keyspace may hold a change that the log does not
 */
public record Engine(
        Keyspace keyspace,
        EffectLog log,
        StoredValues values,
        ClientEvents events,
        DataLimit limit,
        Evictor evictor,
        ReplicationRole role,
        ClientPause pause,
        Consumer<Throwable> abort) {

    /**
     * Returns an engine that replays with nothing logged and nothing paused, and holds up to so
     * many bytes.
     */
    public static Engine forReplay(
            Keyspace keyspace,
            StoredValues values,
            ClientEvents events,
            long maxBytes,
            Consumer<Throwable> abort) {
        DataLimit limit = DataLimit.of(keyspace, HeapPlan.forReplay(maxBytes));
        return new Engine(
                keyspace,
                EffectLog.NONE,
                values,
                events,
                limit,
                Evictor.never(),
                ReplicationRole.replaying(),
                new ClientPause(),
                abort);
    }

    /**
     * Returns the variant for a primary's stream, whose writes are logged and announced as a
     * client's are.
     */
    public Engine forPrimaryStream(DataLimit heapLimit) {
        return new Engine(
                keyspace,
                log,
                values,
                events,
                heapLimit,
                Evictor.never(),
                ReplicationRole.replaying(),
                pause,
                abort);
    }

    /** Pauses writes and expiry until {@link ClientPause#release}. No shard may be locked. */
    public void holdWrites() {
        UnitOfWork work = new UnitOfWork(this);
        work.begin(Keyspace.ALL_SHARDS);
        try {
            pause.hold();
        } finally {
            work.end();
        }
    }
}
