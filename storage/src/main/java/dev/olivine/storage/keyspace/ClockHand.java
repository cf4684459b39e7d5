package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.TableSegment;

/**
 * Chooses which of one table's values leave memory, by the clock algorithm.
 *
 * <p>A hand goes round the positions and stops at each <em>warm</em> entry: one whose value is in
 * memory, and long enough to be worth dropping. One that was used since the hand last passed gets
 * another lap. Both marks are in the slot's tag, so the hand touches no other entry.
 */
final class ClockHand {
    private static final int SLOTS_PER_STEP = 16;
    private static final int MAX_STEPS = 256;
    private static final int TURNS = 255;

    /** Decides the fate of an entry that is warm and was not used. */
    interface Victims {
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

    boolean hasWarm() {
        return warm > 0;
    }

    int cold() {
        return cold;
    }

    /** The length of all the values that are only on disk. */
    long coldBytes() {
        return coldBytes;
    }

    /** What the entries of those values take. */
    long coldHeapBytes() {
        return coldHeapBytes;
    }

    /** A number from 1 to 255 that changes each time that the hand moves. */
    int turn() {
        return turn;
    }

    void note(TableSegment segment, int slot) {
        segment.setWarm(slot, EntryLayout.isWarm(segment.entry(slot)));
        count(segment.entry(slot), 1);
    }

    void forget(byte[] packed) {
        count(packed, -1);
    }

    /** Moves the hand on until it has found this many bytes, or for a bounded stretch. */
    void advance(KeyTable table, long wantedBytes, boolean evenUsed, Victims victims) {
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

    private void count(byte[] packed, int sign) {
        if (EntryLayout.isCold(packed)) {
            cold += sign;
            coldHeapBytes += sign * EntryLayout.heapBytes(packed);
            coldBytes += (long) sign * EntryLayout.valueLength(packed);
        } else if (EntryLayout.isWarm(packed)) {
            warm += sign;
        }
    }
}
