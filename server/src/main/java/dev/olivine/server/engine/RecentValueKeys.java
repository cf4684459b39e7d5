package dev.olivine.server.engine;

/**
 * The keys that one client has stored long values under lately, oldest first, by their hashes.
 *
 * <p>When memory is full these are dropped before any other, unless they have been read. A stream
 * of writes then pushes nothing out, and its values are garbage before the collector has had to
 * copy them.
 */
final class RecentValueKeys {
    private static final int CAPACITY = 64;

    private final long[] hashes = new long[CAPACITY];
    private final int[] databases = new int[CAPACITY];
    private int oldest;
    private int size;

    void add(int database, long hash) {
        if (isFull()) {
            remove();
        }
        hashes[(oldest + size) % CAPACITY] = hash;
        databases[(oldest + size++) % CAPACITY] = database;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size == CAPACITY;
    }

    long hash() {
        return hashes[oldest];
    }

    int database() {
        return databases[oldest];
    }

    void remove() {
        oldest = (oldest + 1) % CAPACITY;
        size--;
    }
}
