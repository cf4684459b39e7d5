package dev.olivine.storage.table;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

/**
 * Runs several lookups in step, one memory access of each at a time, so that their cache misses
 * overlap. It takes no lock and may see a directory in the middle of a change, so its results are
 * only hints.
 */
public final class PrefetchBatch {
    /** A core can wait for about this many cache misses at once. */
    public static final int MAX_LOOKUPS = 16;

    private static final int CACHE_LINE_BYTES = 64;

    private final @Nullable TableSegment[] segments = new TableSegment[MAX_LOOKUPS];
    private final int[] positions = new int[MAX_LOOKUPS];
    private final byte[] @Nullable [] entries = new byte[MAX_LOOKUPS][];
    private int count;

    public void add(@Nullable SegmentDirectory directory, long hash) {
        positions[count] = Key.position(hash);
        segments[count++] = directory == null ? null : directory.guess(Key.position(hash));
    }

    /** Returns a sum of what it read. Store that, or the compiler would drop the reads. */
    public int run() {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            TableSegment segment = segments[i];
            sum += segment == null ? 0 : segment.touch(positions[i]);
        }
        for (int i = 0; i < count; i++) {
            TableSegment segment = segments[i];
            entries[i] = segment == null ? null : segment.guess(positions[i]);
        }
        // The first loop does not wait for the lengths that the second one needs.
        for (byte[] entry : entries) {
            sum += entry == null ? 0 : entry[0];
        }
        for (byte[] entry : entries) {
            if (entry != null) {
                sum += entry[Math.min(CACHE_LINE_BYTES - 16, entry.length - 1)];
                sum += entry[Math.min(2 * CACHE_LINE_BYTES - 16, entry.length - 1)];
            }
        }
        return sum;
    }

    /** Returns the entry that a lookup will probably find. */
    public byte @Nullable [] entry(int index) {
        return entries[index];
    }
}
