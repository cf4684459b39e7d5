package dev.olivine.storage.keyspace;

import dev.olivine.storage.LockConvoys;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * Locks and unlocks sets of shards. A thread may lock again what it holds, as a replay does after a
 * failed write, but may add nothing.
 *
 * <p>Some shards are locked one by one, in ascending order. Every shard, as for a script or SCAN,
 * is locked with two atomic operations rather than 64: the thread takes {@link #everyShard}, sets
 * {@link #exclusive}, and then only waits for each shard's lock to be free. Any other thread takes
 * its first lock and then reads that flag. Both write before they read, so at least one sees the
 * other:
 *
 * <ul>
 *   <li>If the other thread sees the flag, it lets go before it has touched anything.
 *   <li>If not, its first lock is seen, and is held until its unit has ended.
 * </ul>
 */
final class ShardLocks {
    /**
     * A reentrant lock that knows its owner by number. ReentrantLock stores a reference, which
     * costs a barrier of the garbage collector, and cannot free several locks with one fence.
     */
    static class ShardLock extends AbstractQueuedSynchronizer {
        private static final long NOBODY = 0;

        /**
         * This many spins take a few microseconds. Most units end by then, and parking takes ten
         * times as long.
         */
        private static final int SPINS = 128;

        private static final VarHandle OWNER = ownerHandle();

        /** The owner's thread ID. */
        private volatile long owner = NOBODY;

        private int reentries;

        /** Returns false if the thread held it already. */
        private boolean lock(long self) {
            if (OWNER.compareAndSet(this, NOBODY, self)) {
                return true;
            } else if (owner == self) {
                reentries++;
                return false;
            }
            for (int i = 0; i < SPINS && !hasQueuedThreads(); i++) {
                Thread.onSpinWait();
                if (owner == NOBODY && OWNER.compareAndSet(this, NOBODY, self)) {
                    return true;
                }
            }
            acquire(1);
            return true;
        }

        private void unlock() {
            free();
            VarHandle.fullFence();
            wakeWaiter();
        }

        /**
         * A full fence must come between this and {@link #wakeWaiter}, or a waiter could be missed.
         */
        private void free() {
            if (reentries > 0) {
                reentries--;
            } else {
                OWNER.setRelease(this, NOBODY);
            }
        }

        private void wakeWaiter() {
            if (!hasQueuedThreads()) {
                return;
            }
            release(1);
            if (LockConvoys.isBackgroundThread()) {
                LockConvoys.wakeAll(getQueuedThreads());
            }
        }

        @Override
        protected boolean tryAcquire(int unused) {
            return OWNER.compareAndSet(this, NOBODY, self());
        }

        @Override
        protected boolean tryRelease(int unused) {
            return true;
        }

        private static VarHandle ownerHandle() {
            try {
                return MethodHandles.lookup().findVarHandle(ShardLock.class, "owner", long.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("the lock has no owner field", e);
            }
        }
    }

    /**
     * What the latest unit that locked every shard learned from going over them. While no other
     * unit writes, as in a run of scripts, the next one need not go over them again.
     *
     * <p>Any shard's lock lets a thread forget the summary, and threads that race all store the
     * same. Everything else needs every lock.
     */
    static final class ShardSummary {
        private boolean isKnown;
        private long latestPosition;

        /**
         * Publishes the memory that the shards have collected, and returns their latest position.
         */
        long gather(Shard[] shards, MemoryAccount memory) {
            if (!isKnown) {
                latestPosition = 0;
                for (Shard shard : shards) {
                    latestPosition = Math.max(latestPosition, shard.logPosition);
                    memory.publish(shard);
                }
                isKnown = true;
            }
            return latestPosition;
        }

        /** Stamps every shard with a position. */
        void stamp(Shard[] shards, long position) {
            for (Shard shard : shards) {
                shard.logPosition = position;
            }
            latestPosition = position;
        }

        /** Notes that some shards have a new position, or memory that is not published. */
        void forget() {
            // Writers on different shards would contend for the cache line if each stored to it.
            if (isKnown) {
                isKnown = false;
            }
        }
    }

    final ShardSummary summary = new ShardSummary();

    private final Shard[] shards;
    private final ShardLock everyShard = new ShardLock();

    /** Whether the owner of {@link #everyShard} holds every shard, or is about to. */
    private volatile boolean exclusive;

    ShardLocks(Shard[] shards) {
        this.shards = shards;
    }

    /** Locks a bit set of shards, which is not empty. */
    void lock(long shardSet) {
        long self = self();
        if (shardSet == Keyspace.ALL_SHARDS) {
            lockEveryShard(self);
            return;
        }
        lockFirst(first(shardSet), self);
        for (long rest = shardSet & (shardSet - 1); rest != 0; rest &= rest - 1) {
            first(rest).lock(self);
        }
    }

    /** Locks every shard, if nobody holds one or waits for them. It never waits. */
    boolean tryLockEveryShard() {
        if (isEveryShardWanted() || !everyShard.tryAcquire(1)) {
            return false;
        }
        exclusive = true;
        long owners = ShardLock.NOBODY;
        for (ShardLock shard : shards) {
            owners |= shard.owner;
        }
        if (owners != ShardLock.NOBODY) {
            unlock(Keyspace.ALL_SHARDS);
        }
        return owners == ShardLock.NOBODY;
    }

    /** Returns whether a thread waits for whoever holds every shard. */
    boolean isEveryShardWanted() {
        return everyShard.hasQueuedThreads();
    }

    void unlock(long shardSet) {
        if (shardSet == Keyspace.ALL_SHARDS) {
            exclusive = everyShard.reentries > 0;
            everyShard.unlock();
        } else if ((shardSet & (shardSet - 1)) == 0) {
            first(shardSet).unlock();
        } else {
            for (long rest = shardSet; rest != 0; rest &= rest - 1) {
                first(rest).free();
            }
            VarHandle.fullFence();
            for (long rest = shardSet; rest != 0; rest &= rest - 1) {
                first(rest).wakeWaiter();
            }
        }
    }

    /** Returns whether the calling thread holds any shard. */
    boolean holdsAny() {
        boolean holds = everyShard.owner == self();
        for (ShardLock shard : shards) {
            holds |= shard.owner == self();
        }
        return holds;
    }

    private void lockFirst(ShardLock lock, long self) {
        if (lock.lock(self) && exclusive && everyShard.owner != self) {
            lock.unlock();
            // Queueing here, and not for the shard alone, keeps a run of scripts from starving it.
            everyShard.lock(self);
            lock.lock(self);
            everyShard.unlock();
        }
    }

    private void lockEveryShard(long self) {
        if (everyShard.lock(self)) {
            exclusive = true;
            for (ShardLock shard : shards) {
                if (shard.owner != ShardLock.NOBODY) {
                    shard.lock(self);
                    shard.unlock();
                }
            }
        }
    }

    private ShardLock first(long shardSet) {
        return shards[Long.numberOfTrailingZeros(shardSet)];
    }

    private static long self() {
        return Thread.currentThread().threadId();
    }
}
