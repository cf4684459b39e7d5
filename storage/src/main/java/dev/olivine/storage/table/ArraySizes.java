package dev.olivine.storage.table;

/**
 * How much of the heap an array of bytes uses up.
 *
 * <p>The collector divides the heap into regions, whose size {@code bin/launch.bash} sets. An array
 * of more than half a region has whole regions to itself, and a shorter one never spans two. So a
 * long array can use up twice its length, and counting only that length would exhaust the heap.
 *
 * <p>A start holds each key or element twice for a moment, as it was read and as it is stored, and
 * the heap may be full by then. So a very long array also counts for that copy. However it came to
 * be stored, there is then room to load it again.
 */
public final class ArraySizes {
    /** Every start has room for a second copy of this much, in the clients' share of the heap. */
    public static final int SPARE_LOAD_BYTES = 8 << 20;

    private static final int HEADER_BYTES = 16;
    private static final long REGION_BYTES = 2 << 20;

    /** Sixteen arrays of this length fill a region. The gaps that shorter ones leave are slight. */
    static final int MAX_DENSE_LENGTH = (int) (REGION_BYTES / 16) - HEADER_BYTES;

    private ArraySizes() {}

    /** Returns what a stored array counts for, with the room that loading it will need. */
    public static long heapBytes(long length) {
        long bytes = heapBytesOfCopy(length);
        return bytes + Math.max(bytes - SPARE_LOAD_BYTES, 0);
    }

    /** Returns the heap that an array takes, with its share of the gaps that it leaves. */
    public static long heapBytesOfCopy(long length) {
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
