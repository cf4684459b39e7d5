package dev.olivine.server.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.value.EvictionPolicy;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Evicts keys to keep the data under its limit, and logs their deletion. */
public final class Evictor {
    public static final EvictionRules NO_EVICTION = new EvictionRules(EvictionPolicy.NOEVICTION, 1);

    /**
     * Eviction goes on until this much is freed, or a thousandth of the limit if that is less. So
     * most small writes find their room made.
     */
    private static final long BATCH_BYTES = 8 * 1024;

    /** The policy, and how many keys to look at for each that goes. */
    public record EvictionRules(EvictionPolicy policy, int samples) {}

    /** A way to have keys evicted. The evictor's lock lets one call run at a time. */
    public interface Strategy {
        /** Returns false if no key can be evicted. The caller's unit of work must hold no lock. */
        boolean evict(Engine engine, UnitOfWork work, EvictionRules rules);
    }

    private final Supplier<EvictionRules> rules;
    private final ReentrantLock lock = new ReentrantLock();

    @SuppressWarnings("GuardedBy") // A strategy is only called under the lock.
    private volatile Strategy strategy = this::evictSome;

    @GuardedBy("lock")
    private EvictionPool pool = new EvictionPool(EvictionPolicy.NOEVICTION, _ -> true, 0);

    public Evictor(Supplier<EvictionRules> rules) {
        this.rules = rules;
    }

    /** Returns one for a replay, in which the log says what was evicted. */
    static Evictor never() {
        return new Evictor(() -> NO_EVICTION);
    }

    /**
     * Replaces the strategy. A cluster's node does, since it may evict only from the groups that it
     * leads.
     */
    public void use(Strategy strategy) {
        this.strategy = strategy;
    }

    public EvictionRules rules() {
        return rules.get();
    }

    /** Evicts keys if the data is over its limit. Returns false if that does not help. */
    boolean evict(Engine engine, UnitOfWork work) {
        EvictionRules now = rules.get();
        if (now.policy() == EvictionPolicy.NOEVICTION || engine.pause().isOn()) {
            return false;
        }
        lock.lock();
        try {
            return strategy.evict(engine, work, now);
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private boolean evictSome(Engine engine, UnitOfWork work, EvictionRules now) {
        if (pool.policy != now.policy()) {
            pool = new EvictionPool(now.policy(), _ -> true, 0);
        }
        engine.keyspace().tick();
        long batchBytes = Math.clamp(engine.limit().bytes() / 1024, 1, BATCH_BYTES);
        long freed = 0;
        // Asked under the lock, since those who waited for it may find the work done.
        while (freed < batchBytes
                && (freed > 0 || engine.limit().isExceeded())
                && engine.log().refusal() == null) {
            pool.fill(work, now.samples());
            if (pool.isEmpty()) {
                return freed > 0;
            }
            engine.log().awaitRoom();
            freed += pool.evictBest(work);
        }
        // If others have made room and more have taken it by now, there is more to evict.
        return freed > 0 || engine.log().refusal() == null;
    }
}
