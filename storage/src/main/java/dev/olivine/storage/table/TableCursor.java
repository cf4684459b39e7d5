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
    private static final int RUN_SLOTS = 16;

    private final SegmentDirectory directory;
    private final int rounds;
    private int round;
    private int nextPosition;
    private TableSegment segment;
    private int slot;
    private int runEnd;

    public TableCursor(SegmentDirectory directory) {
        this.directory = directory;
        segment = directory.at(0);
        int slots = segment.depth == 0 ? segment.slots() : TableSegment.MAX_SLOTS;
        rounds = Math.ceilDiv(slots, RUN_SLOTS);
    }

    /** Moves to the next entry, or returns false if there is none. */
    public boolean next() {
        do {
            while (++slot < runEnd) {
                if (segment.isOccupied(slot)) {
                    return true;
                }
            }
        } while (nextRun());
        return false;
    }

    public int address() {
        return segment.address(slot);
    }

    public int position() {
        return segment.position(slot);
    }

    private boolean nextRun() {
        if (nextPosition == Key.END_POSITION) {
            if (round == rounds - 1) {
                return false;
            }
            round++;
            nextPosition = 0;
        }
        segment = directory.at(nextPosition);
        nextPosition += segment.span();
        // Counting with the bits reversed visits 0, 1/2, 1/4, 3/4 and so on.
        int run = Integer.reverse(round) >>> (Integer.numberOfLeadingZeros(rounds) + 1);
        slot = run * RUN_SLOTS - 1;
        runEnd = Math.min((run + 1) * RUN_SLOTS, segment.slots());
        return true;
    }
}
