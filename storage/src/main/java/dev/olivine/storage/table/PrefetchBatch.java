package dev.olivine.storage.table;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

/**
 * Runs several lookups in step, so that their cache misses overlap.
 *
 * <p>Java has no prefetch instruction, and a processor looks only a few hundred instructions past a
 * read that has missed. So each step first works out where to read, and then does all of its reads
 * in a loop with nothing else in it.
 *
 * <p>It takes no lock and may see a table in the middle of a change, so its results are only
 * guesses. Make one for each batch: storing references in a new object costs the collector nothing.
 */
public final class PrefetchBatch {
    private static final int LINE_BYTES = 64;

    /**
     * Of a longer block only the head and the end are fetched, which is where a collection is
     * searched and edited. The processor's own prefetching serves a read of it all.
     */
    private static final int MAX_FETCHED_BYTES = 768;

    private static final int LONG_HEAD_BYTES = 384;

    /** Most keys lie within this many slots of their home. */
    private static final int NEARBY_SLOTS = 3;

    private static final long[] NO_SLOTS = {0};
    private static final byte[] NO_SLAB = {0};

    private final @Nullable EntryTable[] tables;
    private final long[][] slots;
    private final byte[][] slabs;
    private final int[] positions;

    /** First the home slots, and then the offsets of the entries. */
    private final int[] indexes;

    private int count;

    public PrefetchBatch(int capacity) {
        tables = new EntryTable[capacity];
        slots = new long[capacity][];
        slabs = new byte[capacity][];
        positions = new int[capacity];
        indexes = new int[capacity];
    }

    public void add(@Nullable EntryTable table, long hash) {
        int position = Key.position(hash);
        TableSegment segment = table == null ? null : table.directory.guess(position);

        tables[count] = table;
        positions[count] = position;
        slots[count] = segment == null ? NO_SLOTS : segment.row();
        indexes[count++] = segment == null ? 0 : segment.home(position);
    }

    /** Returns a sum of what it read. Store that, or the compiler would drop the reads. */
    public int run() {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long[] row = slots[i];
            int mask = row.length - 1;
            sum += (int) (row[indexes[i]] + row[(indexes[i] + NEARBY_SLOTS) & mask]);
        }
        for (int i = 0; i < count; i++) {
            locateEntry(i);
        }
        for (int i = 0; i < count; i++) {
            sum += slabs[i][indexes[i]] + byteAt(i, LINE_BYTES);
        }
        for (int i = 0; i < count; i++) {
            int bytes = SizeClasses.bytes(Math.max(slabs[i][indexes[i]], 0));
            boolean isLong = bytes > MAX_FETCHED_BYTES;
            sum += byteAt(i, isLong ? wideEnd(i) : Math.max(bytes - 1, 0));
            for (int at = 2 * LINE_BYTES;
                    at < (isLong ? LONG_HEAD_BYTES : bytes);
                    at += LINE_BYTES) {
                sum += byteAt(i, at);
            }
        }
        return sum;
    }

    /** Returns the probable number of the large value that a lookup has found, or -1. */
    public int bodyNumber(int index) {
        int flags = byteAt(index, PackedEntry.FLAGS_AT);
        if ((flags & (EntryLayout.HAS_BODY | EntryLayout.WIDE)) != EntryLayout.HAS_BODY) {
            return -1;
        }
        // A PackedEntry could read outside the slab, if the block changed between two reads.
        int value = EntryLayout.headerBytes(flags) + byteAt(index, PackedEntry.KEY_LENGTH_AT);
        int number = 0;
        for (int i = 0; i < Integer.BYTES; i++) {
            number |= byteAt(index, value + i) << (Byte.SIZE * i);
        }
        return number;
    }

    /** Returns the probable distance to the last byte of a wide entry in a slab. */
    private int wideEnd(int index) {
        int header =
                EntryLayout.headerBytes(byteAt(index, PackedEntry.FLAGS_AT) | EntryLayout.WIDE);
        return header
                - 1
                + twoBytesAt(index, header - EntryLayout.WIDE_BYTES)
                + twoBytesAt(index, header - Integer.BYTES);
    }

    private int twoBytesAt(int index, int distance) {
        return byteAt(index, distance) | byteAt(index, distance + 1) << Byte.SIZE;
    }

    private void locateEntry(int index) {
        EntryTable table = tables[index];
        int address = TableSegment.guess(slots[index], indexes[index], positions[index]);
        byte[] slab = table == null ? NO_SLAB : table.slabs.guessSlab(address);
        boolean found = SlabAllocator.offset(address) < slab.length;
        slabs[index] = found ? slab : NO_SLAB;
        indexes[index] = found ? SlabAllocator.offset(address) : 0;
    }

    private int byteAt(int index, int distance) {
        byte[] slab = slabs[index];
        return slab[Math.min(indexes[index] + distance, slab.length - 1)] & 0xFF;
    }
}
