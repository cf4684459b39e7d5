package dev.olivine.persistence.backlog;

import java.io.IOException;

/**
 * Where a {@link Backlog} keeps its bytes, by their offsets in the stream. The backlog's lock
 * guards every method but {@link #readOlder}.
 */
interface BacklogStore {
    /** Adds bytes at an offset, which is where the store ends. */
    void append(long offset, byte[] bytes, int from, int length) throws IOException;

    /** Copies some bytes from an offset, if they are at hand. Returns how many, or else 0. */
    int readRecent(long offset, byte[] target, int maxLength) throws IOException;

    /** Copies at least one byte that {@link #readRecent} could not. It may wait for a disk. */
    int readOlder(long offset, byte[] target, int maxLength) throws IOException;

    /** Lets the store forget what lies before an offset. */
    void dropBefore(long offset);

    /** Makes the store end at an earlier offset. */
    void truncate(long offset) throws IOException;

    /** Records which stream the bytes belong to, if they outlast the process. */
    void record(ReplicationHistory history) throws IOException;

    boolean isOnDisk();

    long heapBytes();

    /** Ends the store. {@code keep} says whether the next start should find its bytes. */
    void close(boolean keep);
}
