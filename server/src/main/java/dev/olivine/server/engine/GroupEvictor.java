package dev.olivine.server.engine;

import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/** Ranks and evicts the keys of some groups that this node leads, for one request of a node. */
public final class GroupEvictor {
    private static final int SURVEY_KEYS = 64;

    /**
     * A sample of the keys' eviction scores, which nodes with the same policy can compare. A higher
     * score is evicted sooner.
     *
     * @param best the highest score in a sample
     * @param quartile the score that a quarter of that sample reaches
     * @param keys how many the groups hold
     */
    public record Survey(long best, long quartile, long keys) {}

    private final Engine engine;
    private final UnitOfWork work;
    private final Evictor.EvictionRules rules;
    private final List<Integer> groups;
    private final EvictionPool pool;

    /** Takes a unit of work that holds no lock. */
    public GroupEvictor(
            Engine engine,
            UnitOfWork work,
            Evictor.EvictionRules rules,
            List<Integer> groups,
            RandomGenerator random) {
        this.engine = engine;
        this.work = work;
        this.rules = rules;
        this.groups = groups;
        this.pool =
                new EvictionPool(rules.policy(), groups::contains, random.nextInt(Keyspace.SHARDS));
    }

    /** Returns null if the policy can take none of their keys. */
    public @Nullable Survey survey() {
        List<Long> scores = new ArrayList<>();
        sample(scores::add);
        if (scores.isEmpty()) {
            return null;
        } else if (rules.policy().isRandom()) {
            return new Survey(0, 0, countKeys());
        }
        scores.sort(null);
        return new Survey(scores.getLast(), scores.get(scores.size() * 3 / 4), countKeys());
    }

    /** Evicts keys whose score reaches a minimum, up to so many bytes. Returns the bytes freed. */
    public long evict(long minScore, long bytes) {
        sample(_ -> {});
        long freed = 0;
        while (freed < bytes
                && !pool.isEmpty()
                && pool.bestScore() >= minScore
                && !engine.pause().isOn()) {
            freed += pool.evictBest(work);
            pool.fill(work, rules.samples());
        }
        return freed;
    }

    private void sample(LongConsumer scores) {
        engine.keyspace().tick();
        pool.fill(work, rules.samples(), SURVEY_KEYS, scores);
    }

    private long countKeys() {
        work.begin(Keyspace.ALL_SHARDS);
        try {
            return groups.stream().mapToLong(group -> work.keyspace().database(group).size()).sum();
        } finally {
            work.end();
        }
    }
}
