package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;

import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The units that one of the {@link AppendLanes} holds for one frame, in rising positions. The
 * lane's lock guards it while it is filled, and then the writer's thread owns it.
 */
final class AppendLane {
    private static final int KEPT_UNITS = 4 * 1024;
    private static final int FIELDS = 3;

    final FrameBuffer buffer = new FrameBuffer();

    /** The position of the lane's last unit, or else of the end of the previous frame. */
    long clock;

    /**
     * Holds three numbers for each unit: its position, and the buffer's size and selected database
     * after it.
     */
    private long[] units = {};

    private int length;

    /** The index in {@link #units} of the first unit that is not yet merged. */
    private int next;

    /** Adds a unit whose position is {@link #clock}. */
    void add(Effects effects, boolean forMerging) {
        buffer.add(effects);
        if (forMerging) {
            if (length == units.length) {
                units = Arrays.copyOf(units, Math.max(2 * length, 64 * FIELDS));
            }
            units[length++] = clock;
            units[length++] = buffer.size();
            units[length++] = buffer.database();
        }
    }

    void clear(int keptChunks) {
        buffer.clear(keptChunks);
        if (units.length > KEPT_UNITS * FIELDS) {
            units = new long[0];
        }
        length = 0;
        next = 0;
    }

    /**
     * Moves the units of some lanes, none of them empty, to one buffer in the order of position.
     */
    static void merge(List<AppendLane> lanes, FrameBuffer target) {
        var waiting =
                new PriorityQueue<AppendLane>((a, b) -> Long.compare(a.position(), b.position()));
        waiting.addAll(lanes);
        for (AppendLane lane = waiting.poll(); lane != null; lane = waiting.poll()) {
            AppendLane second = waiting.peek();
            if (lane.moveUpTo(second == null ? Long.MAX_VALUE : second.position(), target)) {
                waiting.add(lane);
            }
        }
    }

    private long position() {
        return units[next];
    }

    /** Moves the units up to a position, and returns whether any is left. */
    private boolean moveUpTo(long position, FrameBuffer target) {
        long from = next == 0 ? 0 : units[next - 2];
        if (next > 0) {
            target.continueIn((int) units[next - 1]);
        }
        while (next < length && position() <= position) {
            next += FIELDS;
        }
        buffer.moveTo(target, from, units[next - 2], (int) units[next - 1]);
        return next < length;
    }
}
