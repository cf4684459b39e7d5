package dev.olivine.search.vector.graph;

import dev.olivine.storage.table.ArraySizes;

import java.util.Arrays;

/**
 * Numbered records of so many ints each, side by side in pages. With an array for each, the records
 * would lie scattered among the vectors, and nearly every read would also miss the TLB.
 */
public final class RecordPages {
    /** Pages of at most 64 KB leave slight gaps in the collector's regions. */
    private static final int MAX_PAGE_LENGTH = 16_384;

    private final int recordLength;
    private final int shift;
    private int[][] pages = {};
    private long pageBytes;

    public RecordPages(int recordLength) {
        this.recordLength = recordLength;
        this.shift = 31 - Integer.numberOfLeadingZeros(Math.max(1, MAX_PAGE_LENGTH / recordLength));
    }

    /** Returns the array that holds a record, until the next call of {@link #reserve}. */
    public int[] page(int record) {
        return pages[record >> shift];
    }

    /** Returns where a record starts in its page. */
    public int offset(int record) {
        return (record & ((1 << shift) - 1)) * recordLength;
    }

    /**
     * Makes room for a record, if it has none. A page grows by doubling, so few records cost
     * little.
     */
    public void reserve(int record) {
        int index = record >> shift;
        if (index >= pages.length) {
            int old = pages.length;
            pages = Arrays.copyOf(pages, index + index / 2 + 1);
            Arrays.fill(pages, old, pages.length, new int[0]);
        }
        int[] page = pages[index];
        int end = offset(record) + recordLength;
        if (end > page.length) {
            int full = recordLength << shift;
            pages[index] =
                    Arrays.copyOf(page, index > 0 ? full : Math.clamp(2L * page.length, end, full));
            pageBytes += bytesOf(pages[index]) - bytesOf(page);
        }
    }

    /** Returns the heap that the pages take. */
    public long memoryBytes() {
        return pageBytes + ArraySizes.heapBytesOfCopy(4L * pages.length);
    }

    private static long bytesOf(int[] page) {
        return page.length == 0 ? 0 : ArraySizes.heapBytesOfCopy(4L * page.length);
    }
}
