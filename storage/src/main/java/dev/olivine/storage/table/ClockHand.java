package dev.olivine.storage.table;

import dev.olivine.storage.Key;

/**
 * Chooses which of one table's values leave memory, by the clock algorithm.
 *
 * <p>A hand goes round the positions and stops at each <em>warm</em> entry: one whose value is in
 * memory, and long enough to be worth dropping. An entry that was used since the hand last passed
 * is spared for another round. Both flags are in the slot, so the hand touches no other entry. A
 * <em>cold</em> entry is one whose value is only on disk.
 */
public final class ClockHand {
    private static final int SLOTS_PER_STEP = 16;
    private static final int MAX_STEPS = 256;
    private static final int TURNS = 255;

    /** Decides the fate of an entry that is warm and was not used. */
    public interface Victims {
        /** Returns the bytes that are, or soon can be, freed. */
        long take(TableSegment segment, int slot);
    }

    private int hand;
    private int turn = 1;
    private long taken;
    private int warm;
    private int cold;
    private long coldBytes;
    private long coldHeapBytes;

    public boolean hasWarm() {
        return warm > 0;
    }

    public int cold() {
        return cold;
    }

    /** Returns the length of all the values that are only on disk. */
    public long coldBytes() {
        return coldBytes;
    }

    /** Returns the heap that the entries of the cold values take. */
    public long coldHeapBytes() {
        return coldHeapBytes;
    }

    /** Returns a number from 1 to 255 that changes each time that the hand moves. */
    public int turn() {
        return turn;
    }

    /** Counts the entry that has taken a slot, or has been changed in it. */
    public void track(TableSegment segment, int slot, PackedEntry entry) {
        segment.setWarm(slot, entry.isWarm());
        count(entry, 1);
    }

    public void untrack(PackedEntry entry) {
        count(entry, -1);
    }

    /** Moves the hand on until it has found this many bytes, or for a bounded stretch. */
    public void advance(
            SegmentDirectory table, long wantedBytes, boolean evenUsed, Victims victims) {
        TableSegment.Visitor visitor =
                (segment, slot) -> {
                    if (segment.isWarm(slot) && (!segment.clearUsed(slot) || evenUsed)) {
                        taken += victims.take(segment, slot);
                    }
                };
        taken = 0;
        turn = turn % TURNS + 1;
        for (int step = 0; step < MAX_STEPS && taken < wantedBytes; step++) {
            hand = table.visit(hand, SLOTS_PER_STEP, visitor);
            if (hand == Key.END_POSITION) {
                hand = 0;

                return;
            }
        }
    }

    private void count(PackedEntry entry, int sign) {
        if (entry.isCold()) {
            cold += sign;
            coldHeapBytes += sign * entry.heapBytes();
            coldBytes += (long) sign * entry.valueLength();
        } else if (entry.isWarm()) {
            warm += sign;
        }
    }
}
