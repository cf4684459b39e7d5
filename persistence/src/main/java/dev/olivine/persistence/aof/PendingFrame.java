package dev.olivine.persistence.aof;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** All that was appended between two cuts, which becomes one frame. */
final class PendingFrame {
    private static final int KEPT_CHUNKS = 8;

    final AppendLane[] lanes;
    private final FrameBuffer merged = new FrameBuffer();

    /** The position of the cut that ended it. */
    long position;

    /** The file that the log goes on in after it. */
    @Nullable IncrementFile successor;

    PendingFrame(int count) {
        lanes = new AppendLane[count];
        Arrays.setAll(lanes, _ -> new AppendLane());
    }

    /** While units still come, this may miss the latest. */
    long size() {
        long size = 0;
        for (AppendLane lane : lanes) {
            size += lane.batch.size();
        }
        return size;
    }

    /** Its units in the order of position. Call it once, after the cut. */
    FrameBuffer inOrder() {
        List<AppendLane> used = new ArrayList<>(lanes.length);
        for (AppendLane lane : lanes) {
            if (lane.batch.size() > 0) {
                used.add(lane);
            }
        }
        if (used.size() == 1) {
            return used.getFirst().batch;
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
