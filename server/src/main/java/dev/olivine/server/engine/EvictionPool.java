package dev.olivine.server.engine;

import dev.olivine.server.config.EvictionPolicy;
import dev.olivine.storage.EvictionCandidate;
import dev.olivine.storage.keyspace.KeySampler;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;

/**
 * The best candidates for eviction so far, by one policy. One thread at a time may use it.
 *
 * <p>Shards are sampled in turns, and the best candidate of all is evicted. So a hot key is safe
 * even when it is alone in its shard. A key with a higher score is evicted sooner. Its scoredoes
 * not change while the key is left alone.
 */
final class EvictionPool {
    private static final int SIZE = 16;

    private record Ranked(EvictionCandidate key, long score) {}

    private static final Comparator<Ranked> BY_SCORE = Comparator.comparingLong(Ranked::score);

    final EvictionPolicy policy;
    private final IntPredicate databases;

    /** Sorted by score. */
    private final List<Ranked> pool = new ArrayList<>();

    private int nextShard;
    private long draws;

    EvictionPool(EvictionPolicy policy, IntPredicate databases, int firstShard) {
        this.policy = policy;
        this.databases = databases;
        this.nextShard = firstShard;
    }

    boolean isEmpty() {
        return pool.isEmpty();
    }

    long bestScore() {
        return pool.getLast().score();
    }

    /** Draws the keys for one eviction. */
    void fill(UnitOfWork work, int samples) {
        fill(work, samples, samples, _ -> {});
    }

    /**
     * Draws at least so many keys, if one pass over the shards has them, and reports each one's
     * score.
     */
    void fill(UnitOfWork work, int perShard, int wanted, LongConsumer scores) {
        int drawn = 0;
        for (int i = 0; i < Keyspace.SHARDS && (drawn < wanted || pool.size() < SIZE); i++) {
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
            work.begin(1L << nextShard);
            try {
                for (EvictionCandidate key :
                        KeySampler.drawForEviction(
                                work.keyspace(),
                                nextShard,
                                perShard,
                                policy.isVolatile(),
                                databases)) {
                    Ranked ranked = new Ranked(key, score(key));
                    scores.accept(ranked.score());
                    offer(ranked);
                    drawn++;
                }
            } finally {
                work.end();
            }
        }
    }

    /** Evicts the best key and returns the bytes freed, or 0 if it has changed since its draw. */
    long evictBest(UnitOfWork work) {
        Ranked chosen = pool.removeLast();
        EvictionCandidate key = chosen.key();
        String refusal = work.begin(key.key().shardSet());
        try {
            EvictionCandidate now =
                    refusal == null && !work.keyspace().database(key.database()).isMirror()
                            ? work.keyspace()
                                    .database(key.database())
                                    .accessHistory()
                                    .describe(key.key())
                            : null;
            if (now == null
                    || (policy.isVolatile() && now.deadline() == Entry.NO_DEADLINE)
                    || score(now) < chosen.score()) {
                return 0;
            }
            work.keyspace().database(key.database()).evict(key.key());
            work.lost(key.database(), key.key());
            long freed = Math.max(-work.keyspace().memory().grownBytes(), 1);
            work.keyspace().memory().publish();
            return freed;
        } finally {
            work.end();
        }
    }

    private void offer(Ranked candidate) {
        if (pool.size() == SIZE && candidate.score() <= pool.getFirst().score()) {
            return;
        }
        EvictionCandidate key = candidate.key();
        pool.removeIf(
                known ->
                        known.key().database() == key.database()
                                && known.key().key().equals(key.key()));
        pool.add(candidate);
        pool.sort(BY_SCORE);
        if (pool.size() > SIZE) {
            pool.removeFirst();
        }
    }

    private long score(EvictionCandidate key) {
        return switch (policy) {
            case VOLATILE_LRU, ALLKEYS_LRU -> -key.usedAtMillis();
            case VOLATILE_LFU, ALLKEYS_LFU -> -key.frequency();
            case VOLATILE_TTL -> -key.deadline();
            // The key that was drawn last scores highest.
            case VOLATILE_RANDOM, ALLKEYS_RANDOM, NOEVICTION -> ++draws;
        };
    }
}
