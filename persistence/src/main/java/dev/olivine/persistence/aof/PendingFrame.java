package dev.olivine.persistence.aof;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/** The units that will become one frame, still in their lanes. */
final class PendingFrame implements LogQueue.Write {
    private static final int KEPT_CHUNKS = 8;

    final AppendLane[] lanes;
    private final FrameBuffer merged = new FrameBuffer();
    private boolean merging;

    /** The position that is settled once this frame is written. */
    long position;

    /** The file in which the log goes on after this frame, if that is another. */
    @Nullable IncrementFile successor;

    PendingFrame(int count) {
        lanes = new AppendLane[count];
        Arrays.setAll(lanes, _ -> new AppendLane());
    }

    @Override
    public long position() {
        return position;
    }

    /** Returns the size in bytes. While units are being appended, it may miss the latest. */
    @Override
    public long size() {
        long size = 0;
        for (AppendLane lane : lanes) {
            size += lane.buffer.size();
        }
        return size;
    }

    /** Returns the units in the order of position. The frame must have been taken. */
    FrameBuffer inOrder() {
        if (merging) {
            throw new IllegalStateException("a merge was cut short, so this frame lacks units");
        } else if (merged.size() > 0) {
            return merged;
        }
        long size = size();
        for (AppendLane lane : lanes) {
            if (lane.buffer.size() == size) {
                return lane.buffer;
            }
        }
        merging = true;
        AppendLane.merge(lanes, merged);
        merging = false;
        return merged;
    }

    void clear() {
        for (AppendLane lane : lanes) {
            if (lane.buffer.size() > 0) {
                lane.clear(Math.ceilDiv(KEPT_CHUNKS, lanes.length));
            }
        }
        merged.clear(KEPT_CHUNKS);
        successor = null;
    }
}
