package dev.olivine.persistence.backlog;

/**
 * A replication stream as INFO shows it.
 *
 * @param isKept whether there is a backlog
 * @param startOffset where the backlog begins
 * @param offset how far the stream has been published
 */
public record StreamStatus(
        ReplicationHistory history,
        boolean isKept,
        boolean isOnDisk,
        long startOffset,
        long offset,
        long heapBytes) {}
