package dev.olivine.server.engine;

import dev.olivine.storage.Keyspace;

import java.time.Duration;

/**
 * Removes due keys that nobody touches.
 *
 * <p>Each shard draws samples only from its pages that may hold a due key, so a shard with none
 * costs one comparison, and a few due keys among millions are found at once. The shards take turns,
 * one sample to a lock, until none has a due page or the time is up.
 */
public final class Pruner {
    public static final Duration PERIOD = Duration.ofMillis(100);

    /** A quarter of one core. */
    public static final Duration BUDGET = PERIOD.dividedBy(4);

    private final Engine engine;
    private final Work work;
    private int nextShard;

    public Pruner(Engine engine) {
        this.engine = engine;
        this.work = new Work(engine);
    }

    public void prune(Duration budget) {
        long started = System.nanoTime();
        int quietShards = 0;
        while (quietShards < Keyspace.SHARDS && System.nanoTime() - started < budget.toNanos()) {
            quietShards = sample(nextShard) ? 0 : quietShards + 1;
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
        }
    }

    private boolean sample(int shard) {
        engine.log().awaitRoom();
        work.begin(1L << shard);
        try {
            return work.unit().prune(shard);
        } finally {
            work.end();
        }
    }
}
