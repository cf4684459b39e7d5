package dev.olivine.persistence.aof;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The units that will become one frame, still in their lanes. */
final class PendingFrame {
    private static final int KEPT_CHUNKS = 8;

    final AppendLane[] lanes;
    private final FrameBuffer merged = new FrameBuffer();

    /** The position that is settled once this frame is written. */
    long position;

    /** The file in which the log goes on after this frame, if that is another. */
    @Nullable IncrementFile successor;

    PendingFrame(int count) {
        lanes = new AppendLane[count];
        Arrays.setAll(lanes, _ -> new AppendLane());
    }

    /** Returns the size in bytes. While units are being appended, it may miss the latest. */
    long size() {
        long size = 0;
        for (AppendLane lane : lanes) {
            size += lane.buffer.size();
        }
        return size;
    }

    /** Returns the units in the order of position. Call it once, after the frame has been taken. */
    FrameBuffer inOrder() {
        List<AppendLane> used = new ArrayList<>(lanes.length);
        for (AppendLane lane : lanes) {
            if (lane.buffer.size() > 0) {
                used.add(lane);
            }
        }
        if (used.size() == 1) {
            return used.getFirst().buffer;
        }
        AppendLane.merge(used, merged);
        return merged;
    }

    void clear() {
        for (AppendLane lane : lanes) {
            lane.clear(Math.ceilDiv(KEPT_CHUNKS, lanes.length));
        }
        merged.clear(KEPT_CHUNKS);
        successor = null;
    }
}
