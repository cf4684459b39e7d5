package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;

import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The units that went into one of the {@link AppendLanes} between two cuts, in rising positions.
 */
final class AppendLane {
    private static final int KEPT_UNITS = 4 * 1024;
    private static final int FIELDS = 3;

    final FrameBuffer batch = new FrameBuffer();

    /** The position of its last unit, or else of the cut before it. */
    long clock;

    /** For each unit: its position, and the batch's size and database after it. */
    private long[] units = {};

    private int length;

    /** Where a merge has got to in {@link #units}. */
    private int next;

    /** Adds the unit that {@link #clock} now stands at. */
    void add(Effects effects, boolean forMerging) {
        batch.add(effects);
        if (forMerging) {
            if (length == units.length) {
                units = Arrays.copyOf(units, Math.max(2 * length, 64 * FIELDS));
            }
            units[length++] = clock;
            units[length++] = batch.size();
            units[length++] = batch.database();
        }
    }

    void clear(int keptChunks) {
        batch.clear(keptChunks);
        if (units.length > KEPT_UNITS * FIELDS) {
            units = new long[0];
        }
        length = 0;
        next = 0;
    }

    /** Moves the units of some lanes, none of them empty, to a batch in the order of position. */
    static void merge(List<AppendLane> lanes, FrameBuffer target) {
        var waiting =
                new PriorityQueue<AppendLane>((a, b) -> Long.compare(a.position(), b.position()));
        waiting.addAll(lanes);
        for (AppendLane lane = waiting.poll(); lane != null; lane = waiting.poll()) {
            AppendLane rival = waiting.peek();
            if (lane.moveUpTo(rival == null ? Long.MAX_VALUE : rival.position(), target)) {
                waiting.add(lane);
            }
        }
    }

    private long position() {
        return units[next];
    }

    /** Returns whether any unit is left. */
    private boolean moveUpTo(long position, FrameBuffer target) {
        long from = next == 0 ? 0 : units[next - 2];
        if (next > 0) {
            target.continueIn((int) units[next - 1]);
        }
        while (next < length && position() <= position) {
            next += FIELDS;
        }
        batch.moveTo(target, from, units[next - 2], (int) units[next - 1]);
        return next < length;
    }
}
