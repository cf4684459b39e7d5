package dev.olivine.storage.table;

import dev.olivine.storage.Key;

/**
 * A walk over every entry of a table that does not change meanwhile.
 *
 * <p>It takes a short run of slots from each segment in turn, and spreads a segment's runs evenly.
 * In the order of their positions, entries that were copied to a growing table would all crowd into
 * one stretch of it, and each would probe past the others.
 */
public final class TableCursor {
    /** The most entries that one call of {@link #next} gives. */
    public static final int RUN_SLOTS = 16;

    private final SegmentDirectory directory;
    private final int rounds;
    private int round;
    private int nextPosition;

    public TableCursor(SegmentDirectory directory) {
        this.directory = directory;
        TableSegment first = directory.at(0);
        rounds = Math.ceilDiv(first.depth == 0 ? first.slots() : TableSegment.MAX_SLOTS, RUN_SLOTS);
    }

    public boolean hasNext() {
        return round < rounds;
    }

    /**
     * Copies the next run's entries into two arrays from an index on, and returns the index after
     * them.
     */
    public int next(int[] addresses, int[] positions, int from) {
        TableSegment segment = directory.at(nextPosition);
        // Counting with the bits reversed visits 0, 1/2, 1/4, 3/4 and so on.
        int run = Integer.reverse(round) >>> (Integer.numberOfLeadingZeros(rounds) + 1);
        int end = from;
        for (int slot = run * RUN_SLOTS, last = Math.min(slot + RUN_SLOTS, segment.slots());
                slot < last;
                slot++) {
            // Whether a slot is empty is a coin toss, so it is copied anyway and then not counted.
            int address = segment.address(slot);
            addresses[end] = address;
            positions[end] = segment.position(slot);
            end += (address | -address) >>> (Integer.SIZE - 1);
        }
        nextPosition += segment.span();
        if (nextPosition == Key.END_POSITION) {
            nextPosition = 0;
            round++;
        }
        return end;
    }
}
