package dev.olivine.storage;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * A lock that is not reentrant. A ReentrantLock stores its owner, which costs a barrier of the
 * garbage collector for each shard of each unit: a fifth of the time of a small script.
 */
final class ShardLock extends AbstractQueuedSynchronizer {
    void lock() {
        acquire(1);
    }

    void unlock() {
        release(1);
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
