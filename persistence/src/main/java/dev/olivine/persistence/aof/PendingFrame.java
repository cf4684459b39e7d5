package dev.olivine.persistence.aof;

import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.FollowedPosition;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * The units that will become one frame, still in their lanes, and the messages that replicas get
 * after them.
 *
 * <p>While there is a replication stream, a frame is <em>marked</em>: it ends with a {@link
 * PositionMark}. Messages take up offsets too, so a frame with no unit is written for them. A start
 * could otherwise not tell that a replica which has had them is still in step.
 */
final class PendingFrame implements LogQueue.Write {
    private static final int KEPT_CHUNKS = 8;

    final AppendLane[] lanes;

    /** How far the units have come in a primary's stream. One thread applies them all. */
    final FollowedPosition followed = new FollowedPosition();

    private final FrameBuffer merged = new FrameBuffer();
    private final FrameBuffer messages = new FrameBuffer();
    private final byte[] mark = new byte[PositionMark.LINE_BYTES];
    private @Nullable FrameBuffer ordered;
    private boolean merging;
    private boolean hasMessages;
    private boolean hasClientMessages;
    private boolean hasUnits;
    private boolean marked;

    /** The position that is settled once this frame is written. */
    long position;

    /** How far replicas may read once it is settled, or null if it is not marked. */
    @Nullable StreamPosition streamEnd;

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

    /**
     * Returns the size in bytes. Until the frame is taken, that counts its messages, and may miss
     * the latest appends.
     */
    @Override
    public long size() {
        if (ordered != null) {
            return ordered.size();
        }
        return unitBytes() + (hasMessages ? mark.length + messages.size() : 0);
    }

    /** Returns whether a frame that has been taken changes any data. */
    boolean hasUnits() {
        return hasUnits;
    }

    /** The first lane's lock must be held. */
    void addMessages(Effects more) {
        messages.addMessages(more);
        hasMessages = true;
        hasClientMessages |= !more.steersReplicas();
    }

    /**
     * Ends the filling, with every lane locked. Returns the address at which the next frame will
     * start, if there is a single lane. An empty frame is not written.
     *
     * @param streams whether units enter the replication stream by their frames
     */
    long endFilling(boolean streams) {
        long unitBytes = unitBytes();
        hasUnits = unitBytes > 0;
        marked = hasMessages || (streams && hasUnits);
        long size = unitBytes + (marked ? mark.length : 0);
        return lanes[0].buffer.address + (size == 0 ? 0 : FrameFormat.LINE_BYTES + size);
    }

    /** Puts a marked frame in the stream, and gives it its mark. Frames must come in order. */
    void enter(ReplicationStream stream) {
        if (marked) {
            FrameBuffer units = inOrder();
            streamEnd = stream.enterFrame(units, messages, followed, hasUnits || hasClientMessages);
            PositionMark.writeLine(streamEnd, mark);
            units.addAnnotation(mark);
            ordered = units;
        }
    }

    /** Returns the units in the order of position. The frame must have been taken. */
    FrameBuffer inOrder() {
        if (merging) {
            throw new IllegalStateException("a merge was cut short, so this frame lacks units");
        } else if (ordered != null) {
            return ordered;
        } else if (merged.size() > 0) {
            return merged;
        }
        long size = unitBytes();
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
        if (marked || hasMessages) {
            messages.clear(1);
            ordered = null;
            streamEnd = null;
            hasMessages = false;
            hasClientMessages = false;
            marked = false;
        }
        followed.clear();
        successor = null;
    }

    private long unitBytes() {
        long size = 0;
        for (AppendLane lane : lanes) {
            size += lane.buffer.size();
        }
        return size;
    }
}
