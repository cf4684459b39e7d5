package dev.olivine.storage.table;

/**
 * How much of the heap an array of bytes uses up.
 *
 * <p>The collector divides the heap into regions, whose size {@code bin/launch.bash} sets. An array
 * of more than half a region has whole regions to itself, and a shorter one never spans two. So a
 * long array can use up twice its length, and counting only that length would exhaust the heap.
 */
public final class ArraySizes {
    private static final int HEADER_BYTES = 16;
    private static final long REGION_BYTES = 2 << 20;

    /** Sixteen arrays of this length fill a region. The gaps that shorter ones leave are slight. */
    static final int MAX_DENSE_LENGTH = (int) (REGION_BYTES / 16) - HEADER_BYTES;

    private ArraySizes() {}

    /** Returns the heap that an array takes, with its share of the gaps that it leaves. */
    public static long heapBytes(int length) {
        long bytes = (HEADER_BYTES + 7L + length) & ~7L;
        if (length <= MAX_DENSE_LENGTH) {
            return bytes;
        } else if (bytes > REGION_BYTES / 2) {
            return Math.ceilDiv(bytes, REGION_BYTES) * REGION_BYTES;
        }
        // A region of such arrays can end in a gap that is nearly as long as one of them.
        return bytes * REGION_BYTES / (REGION_BYTES - bytes);
    }
}
