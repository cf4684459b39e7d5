package dev.olivine.server.replication.replica;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How far a replica has come in its primary's stream. One thread at a time changes it, and any may
 * read it.
 */
public final class ReplicationProgress {
    /** The states of the link, by the names that ROLE gives them. */
    public enum Phase {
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

    /** Whether replication has halted since the last full sync, in this run or an earlier one. */
    volatile boolean lacksWrites;

    volatile long readOffset;
    volatile long snapshotBytes = UNKNOWN_SIZE;

    /** Why the link is down, or empty. */
    volatile String failure = "";

    // These are readings of System.nanoTime.
    volatile long heardAt = NEVER;
    volatile long downSince = NEVER;

    public Phase phase() {
        return phase;
    }

    /** Returns how far the stream has been read, which may be further than it has been applied. */
    public long readOffset() {
        return readOffset;
    }

    public boolean lacksWrites() {
        return lacksWrites;
    }

    public void setLacksWrites(boolean lacksWrites) {
        this.lacksWrites = lacksWrites;
    }

    /** Forgets the last link, which has stopped. */
    public void reset() {
        phase = Phase.CONNECT;
        failure = "";
        downSince = NEVER;
        readOffset = 0;
    }

    public void halt(String cause) {
        lacksWrites = true;
        failure = cause;
        phase = Phase.HALTED;
    }

    /** Adds the fields of INFO replication that are about the link. */
    public void describe(Map<String, Object> fields) {
        Phase now = phase;
        boolean up = now == Phase.CONNECTED;
        fields.put("master_link_status", up ? "up" : "down");
        fields.put("master_link_halted", now == Phase.HALTED ? 1 : 0);
        fields.put("master_last_io_seconds_ago", up ? secondsSince(heardAt) : -1);
        fields.put("master_sync_in_progress", now == Phase.SYNC ? 1 : 0);
        if (now == Phase.SYNC) {
            fields.put("master_sync_total_bytes", snapshotBytes);
            fields.put("master_sync_read_bytes", snapshotBytesRead);
            fields.put("master_sync_last_io_seconds_ago", secondsSince(heardAt));
        }
        if (!up) {
            fields.put("master_link_down_since_seconds", secondsSince(downSince));
            fields.put("master_link_error", failure);
        }
        fields.put("replica_full_syncs", fullSyncs);
        fields.put("replica_partial_syncs", partialSyncs);
    }

    private static long secondsSince(long nanos) {
        return nanos == NEVER ? -1 : TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - nanos);
    }
}
