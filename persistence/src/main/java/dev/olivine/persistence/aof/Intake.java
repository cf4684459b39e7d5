package dev.olivine.persistence.aof;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** All that was appended between two cuts, which becomes one frame. */
final class Intake {
    private static final int KEPT_CHUNKS = 8;

    final Lane[] lanes;
    private final Batch merged = new Batch();

    /** The position of the cut that ended it. */
    long position;

    /** The file that the log goes on in after it. */
    @Nullable IncrementFile successor;

    Intake(int count) {
        lanes = new Lane[count];
        Arrays.setAll(lanes, _ -> new Lane());
    }

    /** While units still come, this may miss the latest. */
    long size() {
        long size = 0;
        for (Lane lane : lanes) {
            size += lane.batch.size();
        }
        return size;
    }

    /** Its units in the order of position. Call it once, after the cut. */
    Batch inOrder() {
        List<Lane> used = new ArrayList<>(lanes.length);
        for (Lane lane : lanes) {
            if (lane.batch.size() > 0) {
                used.add(lane);
            }
        }
        if (used.size() == 1) {
            return used.getFirst().batch;
        }
        Lane.merge(used, merged);
        return merged;
    }

    void clear() {
        for (Lane lane : lanes) {
            lane.clear(Math.ceilDiv(KEPT_CHUNKS, lanes.length));
        }
        merged.clear(KEPT_CHUNKS);
        successor = null;
    }
}
