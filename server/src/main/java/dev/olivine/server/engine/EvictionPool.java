package dev.olivine.server.engine;

import dev.olivine.server.config.value.EvictionPolicy;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.EvictionSample;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import java.util.function.IntPredicate;
import java.util.function.LongConsumer;

/**
 * The best candidates for eviction so far, by one policy. One thread at a time may use it.
 *
 * <p>Shards are sampled in turns, and the best candidate of all is evicted. So a hot key is safe
 * even when it is alone in its shard. A key with a higher <em>score</em> is evicted sooner. Its
 * score does not change while the key is left alone.
 *
 * <p>The keys for several evictions are drawn together, so that their cache misses overlap, and a
 * key is not copied or hashed until it is evicted.
 */
final class EvictionPool {
    private static final int SIZE = 16;
    private static final long TAKEN = Long.MIN_VALUE;

    private record Candidate(int shard, int database, long locator, long score) {}

    final EvictionPolicy policy;
    private final IntPredicate databases;
    private final EvictionSample sample = new EvictionSample();
    private final long[] sampleScores = new long[EvictionSample.MAX_KEYS];

    /** The first {@link #size} are in use, and sorted by score. */
    private final Candidate[] pool = new Candidate[SIZE];

    private int size;
    private int nextShard;
    private long draws;

    /** The keys that have been drawn ahead, for later evictions. */
    private int drawnAhead;

    EvictionPool(EvictionPolicy policy, IntPredicate databases, int firstShard) {
        this.policy = policy;
        this.databases = databases;
        this.nextShard = firstShard;
    }

    boolean isEmpty() {
        return size == 0;
    }

    long bestScore() {
        return pool[size - 1].score();
    }

    /** Makes sure that so many keys have been drawn for the next eviction. */
    void fill(UnitOfWork work, int samples) {
        int wanted = policy.isRandom() ? 1 : samples;
        if (drawnAhead < wanted || size <= SIZE / 2) {
            drawnAhead = fill(work, EvictionSample.MAX_KEYS, wanted, _ -> {});
        }
        drawnAhead -= wanted;
    }

    /**
     * Draws at least so many keys, if one pass over the shards has them, and reports each one's
     * score. Returns how many it drew.
     */
    int fill(UnitOfWork work, int perShard, int wanted, LongConsumer scores) {
        int drawn = 0;
        for (int i = 0; i < Keyspace.SHARDS && (drawn < wanted || size < SIZE); i++) {
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
            work.begin(1L << nextShard);
            try {
                sample.draw(work.keyspace(), nextShard, perShard, policy.isVolatile(), databases);
                for (int index = 0; index < sample.size(); index++) {
                    sampleScores[index] = score(index);
                    scores.accept(sampleScores[index]);
                }
                drawn += sample.size();
                takeBestOfSample();
            } finally {
                sample.clear();
                work.end();
            }
        }
        return drawn;
    }

    /** Evicts the best key and returns the bytes freed, or 0 if it has changed since its draw. */
    long evictBest(UnitOfWork work) {
        Candidate chosen = pool[--size];
        String refusal = work.begin(1L << chosen.shard());
        try {
            Database db = work.keyspace().database(chosen.database());
            if (refusal != null
                    || db.isMirror()
                    || !sample.drawAgain(
                            work.keyspace(), chosen.shard(), chosen.database(), chosen.locator())
                    || (policy.isVolatile() && sample.deadline(0) == Entry.NO_DEADLINE)
                    || score(0) < chosen.score()) {
                return 0;
            }
            Key key = sample.copyKey(work.keyspace(), 0);
            // A key that is due is not evicted but expires, which is logged by itself.
            if (db.evict(key)) {
                work.lost(chosen.database(), key);
            }
            long freed = Math.max(-work.keyspace().memory().grownBytes(), 1);
            work.keyspace().memory().publish();
            return freed;
        } finally {
            sample.clear();
            work.end();
        }
    }

    /** Goes from the best down, so that no key enters only to be displaced by the next. */
    private void takeBestOfSample() {
        for (int taken = 0; taken < sample.size(); taken++) {
            int best = 0;
            for (int index = 1; index < sample.size(); index++) {
                best = sampleScores[index] > sampleScores[best] ? index : best;
            }
            if (size == SIZE && sampleScores[best] <= pool[0].score()) {
                return;
            }
            insert(
                    new Candidate(
                            nextShard,
                            sample.database(),
                            sample.locator(best),
                            sampleScores[best]));
            sampleScores[best] = TAKEN;
        }
    }

    private void insert(Candidate candidate) {
        for (int at = 0; at < size; at++) {
            Candidate known = pool[at];
            if (known.locator() == candidate.locator()
                    && known.shard() == candidate.shard()
                    && known.database() == candidate.database()) {
                remove(at);
                break;
            }
        }
        if (size == SIZE) {
            remove(0);
        }
        int at = size++;
        for (; at > 0 && pool[at - 1].score() > candidate.score(); at--) {
            pool[at] = pool[at - 1];
        }
        pool[at] = candidate;
    }

    private void remove(int at) {
        System.arraycopy(pool, at + 1, pool, at, --size - at);
    }

    private long score(int index) {
        return switch (policy) {
            case VOLATILE_LRU, ALLKEYS_LRU, VOLATILE_LRM, ALLKEYS_LRM ->
                    -sample.usedAtMillis(index);
            case VOLATILE_LFU, ALLKEYS_LFU -> -sample.frequency(index);
            case VOLATILE_TTL -> -sample.deadline(index);
            // The key that was drawn last scores highest.
            case VOLATILE_RANDOM, ALLKEYS_RANDOM, NOEVICTION -> ++draws;
        };
    }
}
