package dev.olivine.storage;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Ends the queue of clients that forms behind a background thread, when that loses its core or
 * waits for the disk.
 *
 * <p>A lock wakes one waiter, which wakes the next when it unlocks. But a virtual thread that is
 * woken runs only after all the others that can, so the last of 50 would wait for 50 rounds of
 * their requests. Woken together and in order, they each find the lock free within one round.
 */
public final class LockConvoys {
    /** A lock that ends its convoys by itself. */
    public static final class ConvoyEndingLock extends ReentrantLock {
        private static final long serialVersionUID = 1;

        @Override
        public void unlock() {
            super.unlock();
            if (hasQueuedThreads() && isBackgroundThread()) {
                wakeAll(getQueuedThreads());
            }
        }
    }

    private LockConvoys() {}

    /** Clients do not wake each other all at once, or a busy lock would wake them at every turn. */
    public static boolean isBackgroundThread() {
        return !Thread.currentThread().isVirtual();
    }

    /**
     * Wakes the virtual threads among a lock's waiters, which it lists newest first. One that is
     * early only waits again. Platform threads form no such queue, and an application's threads
     * that share a key through the embedded API would otherwise wake each other at every turn.
     */
    public static void wakeAll(Collection<Thread> waiters) {
        for (Thread waiter : List.copyOf(waiters).reversed()) {
            if (waiter.isVirtual()) {
                LockSupport.unpark(waiter);
            }
        }
    }
}
