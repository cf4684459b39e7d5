package dev.olivine.server.replication;

import java.util.concurrent.atomic.AtomicLong;

/**
 * How far a replica has come in its primary's stream. One thread at a time changes it, and any may
 * read it.
 */
final class ReplicationProgress {
    /** The states of the link, by the names that ROLE gives them. */
    enum Phase {
        CONNECT,
        CONNECTING,
        HANDSHAKE,
        SYNC,
        CONNECTED,

        /** Stopped until the next REPLICAOF. */
        HALTED
    }

    static final long NEVER = Long.MIN_VALUE;
    static final long UNKNOWN_SIZE = -1;

    final AtomicLong fullSyncs = new AtomicLong();
    final AtomicLong partialSyncs = new AtomicLong();
    final AtomicLong snapshotBytesRead = new AtomicLong();

    volatile Phase phase = Phase.CONNECT;

    /** Everything before this position has been applied, and is as safe as the log promises. */
    volatile StreamPosition position = StreamPosition.NONE;

    /** Whether replication has halted since the last full sync, in this run or an earlier one. */
    volatile boolean lacksWrites;

    volatile long readOffset;
    volatile long snapshotBytes = UNKNOWN_SIZE;

    /** Why the link is down, or empty. */
    volatile String failure = "";

    // These are readings of System.nanoTime.
    volatile long heardAt = NEVER;
    volatile long downSince = NEVER;

    void restartAt(StreamPosition start) {
        position = start;
        readOffset = start.offset();
    }
}
