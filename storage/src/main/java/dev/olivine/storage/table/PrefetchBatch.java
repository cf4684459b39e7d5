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

    private final @Nullable EntryTable[] tables;
    private final @Nullable TableSegment[] segments;
    private final byte[][] slabs;

    /** First the keys' positions, and then the offsets of their entries. */
    private final int[] indexes;

    /** The lookups that want no more than the start of their entries, as a bit set. */
    private long headsOnly;

    /** The lookups that have probably found a large value, as a bit set. */
    private long withBodies;

    private boolean foundLongEntry;
    private int leastBytes = 2 * LINE_BYTES;
    private int count;

    /** Makes room for up to 64 lookups. */
    public PrefetchBatch(int capacity) {
        tables = new EntryTable[capacity];
        segments = new TableSegment[capacity];
        slabs = new byte[capacity][];
        indexes = new int[capacity];
    }

    public void add(@Nullable EntryTable table, long hash, boolean headOnly) {
        int position = Key.position(hash);
        tables[count] = table;
        segments[count] = table == null ? null : table.directory.guess(position);
        indexes[count] = position;
        headsOnly |= (headOnly ? 1L : 0) << count++;
    }

    /**
     * Returns a sum of what it read. Store that, or the compiler would drop the reads.
     *
     * @param expectedBytes the {@link #leastBytes} of the previous batch. That much of each entry
     *     is read at once, and the rest only when its size is known.
     */
    public int run(int expectedBytes) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            TableSegment segment = segments[i];
            sum += segment == null ? 0 : (int) segment.touch(indexes[i]);
        }
        for (int i = 0; i < count; i++) {
            locateEntry(i);
        }
        int last = Math.max(expectedBytes - 1, 0);
        for (int i = 0; i < count; i++) {
            byte[] slab = slabs[i];
            int at = indexes[i];
            // With a branch, these reads need not wait for the slab's length to arrive.
            if (at + last < slab.length) {
                sum += slab[at] + slab[at + last / 2] + slab[at + last];
            }
        }
        for (int i = 0; i < count; i++) {
            if (indexes[i] + PackedEntry.FLAGS_AT < slabs[i].length) {
                sum += fetchRest(i, expectedBytes);
            }
        }
        return sum;
    }

    /**
     * Returns the size of the smallest entry that was found, or two cache lines if that is less.
     */
    public int leastBytes() {
        return leastBytes;
    }

    /** Returns whether it has found a value that it did not fetch whole. */
    public boolean foundLongValue() {
        return foundLongEntry || withBodies != 0;
    }

    /** Returns the lookups that may have a {@link #bodyNumber}, as a bit set. */
    public long withBodies() {
        return withBodies;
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

    /** Reads what is probably at an offset in a long value that a lookup has found in a slab. */
    public int valueByte(int index, int offset) {
        if (offset > SizeClasses.MAX_BYTES
                || indexes[index] >= slabs[index].length
                || (byteAt(index, PackedEntry.FLAGS_AT) & EntryLayout.WIDE) == 0) {
            return 0;
        }
        int header =
                EntryLayout.headerBytes(byteAt(index, PackedEntry.FLAGS_AT) | EntryLayout.WIDE);
        return byteAt(index, header + twoBytesAt(index, header - EntryLayout.WIDE_BYTES) + offset);
    }

    private void locateEntry(int index) {
        EntryTable table = tables[index];
        TableSegment segment = segments[index];
        int address = segment == null ? SlabAllocator.NULL : segment.guess(indexes[index]);
        slabs[index] = table == null ? CopyOnWriteArrays.VACANT : table.slabs.guessSlab(address);
        indexes[index] = SlabAllocator.offset(address);
    }

    private int fetchRest(int index, int fetchedBytes) {
        byte[] slab = slabs[index];
        int at = indexes[index];
        int bytes = SizeClasses.bytes(Math.max(slab[at], 0));
        leastBytes = Math.min(leastBytes, Math.max(bytes, SizeClasses.MIN_BYTES));
        if ((slab[at + PackedEntry.FLAGS_AT] & EntryLayout.HAS_BODY) != 0) {
            withBodies |= 1L << index;
        }
        if (bytes <= fetchedBytes || (headsOnly >>> index & 1) != 0) {
            return 0;
        }
        boolean isLong = bytes > MAX_FETCHED_BYTES;
        foundLongEntry |= isLong;
        int sum = byteAt(index, isLong ? wideEnd(index) : bytes - 1);
        int end = Math.min(at + (isLong ? LONG_HEAD_BYTES : bytes), slab.length);
        for (at += fetchedBytes + LINE_BYTES - 1; at < end; at += LINE_BYTES) {
            sum += slab[at];
        }
        return sum;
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

    private int byteAt(int index, int distance) {
        byte[] slab = slabs[index];
        return slab[Math.min(indexes[index] + distance, slab.length - 1)] & 0xFF;
    }
}
