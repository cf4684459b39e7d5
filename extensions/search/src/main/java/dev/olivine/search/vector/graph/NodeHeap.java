package dev.olivine.search.vector.graph;

import java.util.Arrays;

/**
 * A binary heap of nodes with their distances. Each pair is packed into a long whose order is that
 * of the distances, so that an array of them can also be sorted.
 */
final class NodeHeap {
    /** Flipping every bit reverses the order. */
    private final long flip;

    private long[] entries = new long[64];
    private int size;

    private NodeHeap(long flip) {
        this.flip = flip;
    }

    static NodeHeap nearestFirst() {
        return new NodeHeap(0);
    }

    static NodeHeap farthestFirst() {
        return new NodeHeap(-1);
    }

    static long pack(float distance, int node) {
        return (long) flipIfNegative(Float.floatToRawIntBits(distance)) << 32 | node;
    }

    static float distance(long packed) {
        return Float.intBitsToFloat(flipIfNegative((int) (packed >> 32)));
    }

    static int node(long packed) {
        return (int) packed;
    }

    int size() {
        return size;
    }

    long peek() {
        return entries[0] ^ flip;
    }

    void push(long packed) {
        if (size == entries.length) {
            entries = Arrays.copyOf(entries, size * 2);
        }
        long entry = packed ^ flip;
        int at = size++;
        for (; at > 0 && entries[(at - 1) >> 1] > entry; at = (at - 1) >> 1) {
            entries[at] = entries[(at - 1) >> 1];
        }
        entries[at] = entry;
    }

    long pop() {
        long top = peek();
        long entry = entries[--size];
        int at = 0;
        for (int child = 1; child < size; child = 2 * at + 1) {
            // The entry that was taken off the end is still there, so this reads nothing stale.
            child += entries[child + 1] < entries[child] ? 1 : 0;
            if (entries[child] >= entry) {
                break;
            }
            entries[at] = entries[child];
            at = child;
        }
        entries[at] = entry;
        return top;
    }

    /** Returns the entries, nearest first. */
    long[] toSortedArray() {
        long[] sorted = new long[size];
        for (int i = 0; i < size; i++) {
            sorted[i] = entries[i] ^ flip;
        }
        Arrays.sort(sorted);
        return sorted;
    }

    private static int flipIfNegative(int bits) {
        return bits ^ ((bits >> 31) & Integer.MAX_VALUE);
    }
}
