package dev.olivine.server.engine;

import dev.olivine.storage.keyspace.Defragmenter;
import dev.olivine.storage.keyspace.KeySampler;
import dev.olivine.storage.keyspace.Keyspace;

import java.time.Duration;

/**
 * Removes due keys that nobody touches. One thread at a time may use it.
 *
 * <p>Each shard draws samples only from its pages that may hold a due key, so a shard with none
 * costs one comparison, and a few due keys among millions are found at once. The shards take turns,
 * one sample to a lock, until none has a due page or the time is up. A shard with nothing due takes
 * a step of the {@link Defragmenter} instead, if it needs one.
 */
public final class ExpiryPruner {
    public static final Duration PERIOD = Duration.ofMillis(100);

    /** The most time that one period may take: a quarter of a core. */
    public static final Duration BUDGET = Duration.ofMillis(PERIOD.toMillis() / 4);

    private final Engine engine;
    private final UnitOfWork work;
    private int nextShard;

    public ExpiryPruner(Engine engine) {
        this.engine = engine;
        this.work = new UnitOfWork(engine);
    }

    /**
     * Removes the keys that are due now, going on from where the last call stopped. However small
     * the budget, it takes one sample.
     *
     * @return how many it removed
     */
    public long prune(Duration budget) {
        long started = System.nanoTime();
        long now = engine.keyspace().tick();
        long removed = 0;
        for (int quietShards = 0; quietShards < Keyspace.SHARDS; ) {
            int count = sample(nextShard, now);
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
            quietShards = count < 0 ? quietShards + 1 : 0;
            removed += Math.max(count, 0);
            if (count >= 0 && !budget.minusNanos(System.nanoTime() - started).isPositive()) {
                break;
            }
        }
        return removed;
    }

    private int sample(int shard, long dueAt) {
        engine.log().awaitRoom();
        work.begin(1L << shard);
        try {
            int removed = KeySampler.removeExpired(work.keyspace(), shard, dueAt);
            return removed < 0
                            && Defragmenter.step(
                                    work.keyspace(), shard, Defragmenter.Tolerance.NORMAL)
                    ? 0
                    : removed;
        } finally {
            work.end();
        }
    }
}
