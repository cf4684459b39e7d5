package dev.olivine.storage.keyspace;

import dev.olivine.storage.value.LargeValue;

/**
 * A snapshot's fork of a large collection. It costs what the original stops sharing with it, until
 * the snapshot has read it. The original may move to another shard meanwhile, so this has its own
 * lock.
 */
final class SnapshotMemoryCharge {
    private final Keyspace keyspace;
    private final LargeValue original;
    private final long shedAtFork;
    private final long bytesAtFork;
    private long chargedBytes;
    private boolean ended;

    SnapshotMemoryCharge(Keyspace keyspace, LargeValue original) {
        this.keyspace = keyspace;
        this.original = original;
        this.shedAtFork = original.shedBytes();
        this.bytesAtFork = original.heapBytes();
    }

    /** After a change to the original, under its shard's lock. */
    void charge() {
        chargeUpTo(Math.min(original.shedBytes() - shedAtFork, bytesAtFork));
    }

    /** When the original is gone. */
    void chargeAll() {
        chargeUpTo(bytesAtFork);
    }

    /** For the snapshot's thread. */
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
