package dev.olivine.storage.keyspace;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * A reentrant lock that knows its owner by number. ReentrantLock stores a reference, which costs a
 * barrier of the garbage collector for each shard of each unit, and a script locks them all.
 *
 * <p>It is entered again when the log is replayed after a failed write, with every shard held.
 */
final class ShardLock extends AbstractQueuedSynchronizer {
    private static final long NOBODY = 0;

    /**
     * This many spins take a few microseconds. Most units end by then, and parking takes ten times
     * as long.
     */
    private static final int SPINS = 128;

    /**
     * The owner's thread ID. It need not be volatile: a thread can read its own ID here only if it
     * wrote it.
     */
    private long owner = NOBODY;

    private int reentries;

    void lock() {
        long self = Thread.currentThread().threadId();
        if (owner == self) {
            reentries++;
        } else {
            if (!tryAcquire(1)) {
                contend();
            }
            owner = self;
        }
    }

    private void contend() {
        for (int i = 0; i < SPINS && !hasQueuedThreads(); i++) {
            Thread.onSpinWait();
            if (getState() == 0 && tryAcquire(1)) {
                return;
            }
        }
        acquire(1);
    }

    boolean isMine() {
        return owner == Thread.currentThread().threadId();
    }

    void unlock() {
        if (reentries > 0) {
            reentries--;
        } else {
            owner = NOBODY;
            release(1);
        }
    }

    @Override
    protected boolean tryAcquire(int unused) {
        return compareAndSetState(0, 1);
    }

    @Override
    protected boolean tryRelease(int unused) {
        setState(0);
        return true;
    }
}
