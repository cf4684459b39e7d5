package dev.olivine.persistence.aof;

import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.log.LostPositions;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * The units that a {@link LogQueue} holds, and the steps that move them towards the file. Nothing
 * here waits or wakes a thread.
 *
 * <p>A frame is made of all that the {@link AppendLanes} hold. If it can be <em>committed</em>, it
 * is copied to the {@link QueueRing}, where it outlives the process, and settles at once.
 *
 * <p>A frame that the ring does not accept is <em>handed over</em> to the writer, and settles when
 * it is written. That is so under {@code always}, with no mapping, and for a very large frame. The
 * writer empties the ring first, and nothing is committed meanwhile, so frames keep their order.
 *
 * <p>If a write of the ring fails, the queue is <em>stalled</em>: it refuses writes, and loses
 * nothing. Only if units have run that fit neither there nor in the file is it <em>broken</em>:
 * nothing settles until the keyspace has been rewound to what the file and the ring hold, and
 * {@link #discardUnwritten} declares the rest lost.
 *
 * <p>The queue's lock guards it, but any thread may call the methods that only read volatile
 * fields.
 */
final class QueueContents {
    private static final long MAX_LANE_BYTES = 8 * 1024 * 1024;
    private static final int WRITES_PER_RING = 8;

    private final AppendLanes lanes;
    private final ReplicationStream stream;
    private final BooleanSupplier isOn;
    private final LostPositions lost = new LostPositions();

    /** The frames that the writer must write itself. The first stays here while it does. */
    private final Deque<PendingFrame> handedOver = new ArrayDeque<>();

    private QueueRing ring = QueueRing.closed();

    /** The position at the end of the last frame that left the lanes. */
    private long lastTaken;

    /** The position at the end of the writer's last step. */
    private long lastWritten;

    /** How much of the ring the writer is writing now. */
    private long writingBytes;

    private volatile long settled;
    private volatile boolean stalled;
    private volatile boolean broken;

    /**
     * {@code isOn} tells whether units wait for the log, and so enter the stream by their frames.
     */
    QueueContents(AppendLanes lanes, ReplicationStream stream, BooleanSupplier isOn) {
        this.lanes = lanes;
        this.stream = stream;
        this.isOn = isOn;
    }

    long settled() {
        return settled;
    }

    boolean isKept(long position) {
        return position <= settled && !lost.contains(position);
    }

    boolean isStalled() {
        return stalled;
    }

    boolean isBroken() {
        return broken;
    }

    long size() {
        return lanes.size() + ring.size() + handedOver.stream().mapToLong(PendingFrame::size).sum();
    }

    QueueRing ring() {
        return ring;
    }

    /** Returns the position up to which the files have all that is kept. */
    long written() {
        return ring.size() == 0 ? settled : lastWritten;
    }

    boolean isInLanes(long position) {
        return position > lastTaken;
    }

    /** Returns the position of the last frame that has left the lanes, or 0 if it is settled. */
    long lastUnsettledFrame() {
        return lastTaken > settled ? lastTaken : 0;
    }

    /** Returns the first frame that the writer must write itself, or null. */
    @Nullable PendingFrame firstHandedOver() {
        return handedOver.peek();
    }

    /** Returns whether the ring holds so much that a write should not wait for more. */
    boolean fillsAWrite() {
        return ring.size() >= ring.capacity() / WRITES_PER_RING;
    }

    /**
     * New writes are held back while three eighths of the ring wait for the writer. Units can so
     * fill as much as it is writing, and those that are running still have a quarter if the file
     * fails.
     */
    boolean isFull() {
        return !stalled
                && (ring.size() - writingBytes > ring.capacity() / 8 * 3L
                        || lanes.size() >= MAX_LANE_BYTES);
    }

    void use(QueueRing next) {
        ring = next;
    }

    /** Moves the lanes' units to the ring if it can. Returns whether all so far are settled. */
    boolean commit() {
        long bytes = lanes.size();
        if (broken || !handedOver.isEmpty() || (bytes > 0 && !ring.accepts(bytes))) {
            return false;
        } else if (bytes == 0) {
            return true;
        }
        PendingFrame taken = takeFrame(null);
        boolean wasEmpty = ring.size() == 0;
        boolean added = false;
        try {
            taken.enter(stream);
            added = ring.add(taken.inOrder());
        } finally {
            // If it has grown since it was measured, or anything threw, no later frame may pass it.
            if (!added) {
                handedOver.add(taken);
            }
        }
        if (added) {
            if (wasEmpty) {
                lastWritten = settled;
            }
            settle(taken);
        }
        return added;
    }

    /**
     * Hands the lanes' units over, and returns the position that settles once they are written.
     *
     * @param successor the file in which the log goes on after them, if that is another
     */
    long handOver(@Nullable IncrementFile successor) {
        PendingFrame taken = takeFrame(successor);
        handedOver.add(taken);
        taken.enter(stream);
        return lastTaken;
    }

    /** Returns all of the ring's frames, for the writer to write now. */
    QueueRing.RingRange beginRingWrite() {
        writingBytes = ring.size();
        return ring.unwritten(settled);
    }

    /** Notes that a write has ended, and how long the increment is now. */
    void endWrite(LogQueue.Write taken, long length) {
        ring.writtenTo(length);
        writingBytes = 0;
        lastWritten = taken.position();
        if (taken instanceof PendingFrame) {
            settle(handedOver.remove());
        }
        stalled = false;
    }

    /** Stalls or breaks the queue after a failed write, given where the increment still ends. */
    void failWrite(long endAddress) {
        writingBytes = 0;
        stalled = ring.size() > 0;
        if (!commit()) {
            broken = true;
            lanes.drop(true);
            lanes.continueAt(endAddress + ring.size());
            handedOver.clear();
        }
    }

    /** Begins stalled, with frames that an earlier run left and that belong at an address. */
    void inherit(QueuedFrames backlog, long address) {
        ring = QueueRing.holding(backlog);
        stalled = true;
        lanes.continueAt(address + ring.size());
        lastWritten = settled;
        settled = lanes.skipPosition(); // So that they can be waited for.
    }

    /** Declares all that is not settled lost. */
    void discardUnwritten() {
        if (broken) {
            stream.discardUnsettled(); // Whoever sees the loss settled must see this too.
        }
        lanes.drop(false);
        long tail = lanes.tail();
        if (tail > settled) {
            lost.add(settled + 1, tail);
            settled = tail;
        }
        broken = false;
    }

    /** Forgets the ring and all failures. */
    void close() {
        discardUnwritten();
        ring = QueueRing.closed();
        stalled = false;
    }

    private void settle(PendingFrame frame) {
        settled = frame.position;
        if (frame.streamEnd != null) {
            stream.publish(frame.streamEnd);
        }
        lanes.recycle(frame);
    }

    private PendingFrame takeFrame(@Nullable IncrementFile successor) {
        PendingFrame taken = lanes.takeFrame(successor, stream.exists() && isOn.getAsBoolean());
        lastTaken = taken.position;
        return taken;
    }
}
