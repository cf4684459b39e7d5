package dev.olivine.storage.keyspace;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.storage.value.LargeValue;

/**
 * Counts the memory that a snapshot's fork of a large value retains: what the original has stopped
 * sharing with it, until the snapshot has read it. The original may move to another shard
 * meanwhile, so this class has its own lock.
 */
final class SnapshotMemoryCharge {
    private final Keyspace keyspace;
    private final LargeValue original;
    private final long discardedAtFork;
    private final long bytesAtFork;

    @GuardedBy("this")
    private long chargedBytes;

    @GuardedBy("this")
    private boolean ended;

    SnapshotMemoryCharge(Keyspace keyspace, LargeValue original) {
        this.keyspace = keyspace;
        this.original = original;
        this.discardedAtFork = original.discardedBytes();
        this.bytesAtFork = original.heapBytes();
    }

    /**
     * Updates the charge after a change to the original. The caller holds the original's shard
     * lock.
     */
    void charge() {
        chargeUpTo(Math.min(original.discardedBytes() - discardedAtFork, bytesAtFork));
    }

    /** Charges for the whole fork, because the original has been removed. */
    void chargeAll() {
        chargeUpTo(bytesAtFork);
    }

    /** Cancels the charge once the snapshot's thread has read the fork. */
    synchronized void end() {
        ended = true;
        keyspace.release(chargedBytes);
    }

    private synchronized void chargeUpTo(long bytes) {
        if (!ended) {
            keyspace.retainedBytes.addAndGet(bytes - chargedBytes);
            chargedBytes = bytes;
        }
    }
}
