package dev.olivine.server.engine;

import dev.olivine.server.settings.EvictionPolicy;
import dev.olivine.storage.Candidate;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Keyspace;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Chooses the keys that go to keep the data under its limit, and logs their deletion.
 *
 * <p>Each eviction samples one shard, in turns, into a pool of the best candidates so far, and
 * takes the best of all. So a hot key is safe even when it is alone in its shard.
 */
public final class Evictor {
    /** For a replay, in which the log says what was evicted. */
    public static final Supplier<Rules> NEVER = () -> new Rules(EvictionPolicy.NOEVICTION, 1);

    private static final int POOL_SIZE = 16;

    /** The policy, and how many keys to look at for each that goes. */
    public record Rules(EvictionPolicy policy, int samples) {}

    /** A higher score goes sooner. It does not change while the key is left alone. */
    private record Ranked(Candidate key, long score) {}

    private static final Comparator<Ranked> BY_SCORE = Comparator.comparingLong(Ranked::score);

    private final Supplier<Rules> rules;
    private final ReentrantLock lock = new ReentrantLock();

    // Guarded by the lock. The pool is sorted by score.
    private final List<Ranked> pool = new ArrayList<>();
    private EvictionPolicy poolPolicy = EvictionPolicy.NOEVICTION;
    private int nextShard;
    private long draws;

    public Evictor(Supplier<Rules> rules) {
        this.rules = rules;
    }

    /** Evicts keys while the data is over its limit. Returns false if that does not help. */
    boolean evict(Engine engine, Work work) {
        Rules now = rules.get();
        if (now.policy() == EvictionPolicy.NOEVICTION || engine.pause().isOn()) {
            return false;
        }
        lock.lock();
        try {
            if (poolPolicy != now.policy()) {
                poolPolicy = now.policy();
                pool.clear();
            }
            engine.keyspace().tick();
            // Asked under the lock, since those who waited for it may find the work done.
            while (engine.limit().isExceeded() && engine.log().refusal() == null) {
                fillPool(work, now.samples());
                if (pool.isEmpty()) {
                    return false;
                }
                engine.log().awaitRoom();
                if (evictIfUnchanged(work, pool.removeLast())) {
                    return true;
                }
            }
            // Others have made room, and if more have taken it by now, there is more to evict.
            return engine.log().refusal() == null;
        } finally {
            lock.unlock();
        }
    }

    private void fillPool(Work work, int samples) {
        int drawn = 0;
        for (int i = 0; i < Keyspace.SHARDS && (drawn < samples || pool.size() < POOL_SIZE); i++) {
            nextShard = (nextShard + 1) % Keyspace.SHARDS;
            work.begin(1L << nextShard);
            try {
                for (Candidate key :
                        work.unit().sample(nextShard, samples, poolPolicy.isVolatile())) {
                    offer(new Ranked(key, score(key)));
                    drawn++;
                }
            } finally {
                work.end();
            }
        }
    }

    private void offer(Ranked candidate) {
        if (pool.size() == POOL_SIZE && candidate.score() <= pool.getFirst().score()) {
            return;
        }
        Candidate key = candidate.key();
        pool.removeIf(
                known ->
                        known.key().database() == key.database()
                                && known.key().key().equals(key.key()));
        pool.add(candidate);
        pool.sort(BY_SCORE);
        if (pool.size() > POOL_SIZE) {
            pool.removeFirst();
        }
    }

    private boolean evictIfUnchanged(Work work, Ranked chosen) {
        Candidate key = chosen.key();
        String refusal = work.begin(key.key().shardSet());
        try {
            Candidate now =
                    refusal == null && !work.unit().isMirror(key.database())
                            ? work.unit().describe(key.database(), key.key())
                            : null;
            if (now == null
                    || (poolPolicy.isVolatile() && now.deadline() == Entry.NO_DEADLINE)
                    || score(now) < chosen.score()) {
                return false;
            }
            work.unit().database(key.database()).evict(key.key());
            work.lost(key.database(), key.key());
            work.unit().publishSize();
            return true;
        } finally {
            work.end();
        }
    }

    private long score(Candidate key) {
        return switch (poolPolicy) {
            case VOLATILE_LRU, ALLKEYS_LRU -> -key.usedAtMillis();
            case VOLATILE_LFU, ALLKEYS_LFU -> -key.frequency();
            case VOLATILE_TTL -> -key.deadline();
            // The latest to be drawn.
            case VOLATILE_RANDOM, ALLKEYS_RANDOM, NOEVICTION -> ++draws;
        };
    }
}
