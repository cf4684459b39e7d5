package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;

import java.util.Arrays;

/**
 * The units that one of the {@link AppendLanes} holds for one frame, in rising positions. The
 * lane's lock guards it while it is filled, and then whoever took the frame owns it.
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

    /** Moves the units of some lanes to one buffer, in the order of position. */
    static void merge(AppendLane[] lanes, FrameBuffer target) {
        while (true) {
            AppendLane first = lanes[0];
            long second = Long.MAX_VALUE;
            for (int i = 1; i < lanes.length; i++) {
                second = Math.min(second, Math.max(first.position(), lanes[i].position()));
                first = lanes[i].position() < first.position() ? lanes[i] : first;
            }
            if (first.next == first.length) {
                return;
            }
            first.moveUpTo(second, target);
        }
    }

    /**
     * Returns the position of the first unit that is not merged, or the highest if none is left.
     */
    private long position() {
        return next < length ? units[next] : Long.MAX_VALUE;
    }

    private void moveUpTo(long position, FrameBuffer target) {
        long from = next == 0 ? 0 : units[next - 2];
        if (next > 0) {
            target.continueIn((int) units[next - 1]);
        }
        while (next < length && position() <= position) {
            next += FIELDS;
        }
        buffer.moveTo(target, from, units[next - 2], (int) units[next - 1]);
    }
}
