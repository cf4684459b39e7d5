package dev.olivine.persistence.aof;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.EffectPublisher;
import dev.olivine.persistence.log.Effects;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/**
 * The queue between the units that append and the {@link LogWriter} that writes.
 *
 * <p>Units fill the {@link AppendLanes}, and share no lock to do so. The first thread that needs a
 * position settled makes one frame of all that the lanes hold, and <em>commits</em> it: it copies
 * the frame to the {@link QueueRing}, where it outlives the process. So the lock here is taken once
 * for a pipeline, and a reply waits for no other thread. The writer empties the ring in large
 * writes.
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
 * <p>The volatile fields are read with no lock, on the path of every request. The positions and
 * flags among them are written under the lock.
 */
public final class LogQueue implements EffectLog {
    private static final long MAX_QUEUED_BYTES = 8 * 1024 * 1024;
    private static final long WAKE_WRITER_BYTES = 1024 * 1024;
    private static final int MAX_LANES = 16;

    /** After a write, the next waits this long, or until the ring is filled by this fraction. */
    private static final long GATHER_NANOS = 5_000_000;

    private static final int WRITES_PER_RING = 8;

    /** A commit is far shorter than parking a thread, so the lock is tried this often first. */
    private static final int SPINS = 128;

    /** What becomes of appended effects. It changes only with every shard locked. */
    enum QueueMode {
        /** Effects are dropped. */
        OFF,

        /** Effects are written, but nobody waits for them: the log has no base yet. */
        PROVISIONAL,

        ON
    }

    /** What the writer writes in one step. */
    sealed interface Write permits PendingFrame, QueueRing.RingRange {
        long size();

        /** Returns the position that the file has once this is written. */
        long position();
    }

    private final EffectPublisher publisher = new EffectPublisher(this, this::enqueue);
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workArrived = lock.newCondition();
    private final Condition progressed = lock.newCondition();
    private final LostPositions lost = new LostPositions();

    /** Every use of the lanes other than an append holds the lock. */
    private final AppendLanes lanes;

    /** The frames that the writer must write itself. The first stays here while it does. */
    @GuardedBy("lock")
    private final Deque<PendingFrame> handedOver = new ArrayDeque<>();

    @GuardedBy("lock")
    private QueueRing ring = QueueRing.closed();

    /** The position at the end of the last frame that left the lanes. */
    @GuardedBy("lock")
    private long lastTaken;

    /** The position at the end of the writer's last step. */
    @GuardedBy("lock")
    private long lastWritten;

    /** How much of the ring the writer is writing now. */
    @GuardedBy("lock")
    private long writingBytes;

    @GuardedBy("lock")
    private long failures;

    @GuardedBy("lock")
    private boolean writeRequested;

    /** Whether the writer waits with no timeout, and so must be told of a commit. */
    @GuardedBy("lock")
    private boolean writerIdle;

    @GuardedBy("lock")
    private boolean stopping;

    @GuardedBy("lock")
    private boolean stopped;

    private volatile QueueMode mode = QueueMode.OFF;
    private volatile long settled;
    private volatile boolean full;
    private volatile boolean stalled;
    private volatile boolean broken;
    private volatile @Nullable String logRefusal;
    private volatile @Nullable String otherRefusal;
    private volatile ObjLongConsumer<DiskStep> listener = (_, _) -> {};

    private LogQueue(int width) {
        lanes = new AppendLanes(width, this::noteGrowth);
    }

    public static LogQueue of(Keyspace keyspace) {
        int cores = Runtime.getRuntime().availableProcessors();
        // A value that may leave memory must know its place in the file as soon as it is logged.
        boolean singleLane = cores == 1 || keyspace.valuesOnDisk();
        return new LogQueue(singleLane ? 1 : Math.min(2 * cores, MAX_LANES));
    }

    @Override
    public long queuedBytes() {
        lock.lock();
        try {
            return lanes.size() + ring.size() + handedOver.stream().mapToLong(Write::size).sum();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void timeWith(ObjLongConsumer<DiskStep> listener) {
        this.listener = listener;
    }

    /** Reports the duration of a step that has just ended. */
    void took(DiskStep step, long startedNanos) {
        listener.accept(step, System.nanoTime() - startedNanos);
    }

    @Override
    public void awaitRoom() {
        if (full) {
            lock.lock();
            try {
                while (full) {
                    progressed.awaitUninterruptibly();
                }
            } finally {
                lock.unlock();
            }
        }
    }

    @Override
    public @Nullable String refusal() {
        String refusal = logRefusal;
        return refusal != null ? refusal : otherRefusal;
    }

    @Override
    public boolean wantsEffects() {
        return mode != QueueMode.OFF || publisher.hasSubscriptions();
    }

    @Override
    public long append(Effects effects) {
        return publisher.hasSubscriptions()
                ? publisher.appendAndPublish(effects)
                : enqueue(effects);
    }

    public EffectPublisher publisher() {
        return publisher;
    }

    private long enqueue(Effects effects) {
        return switch (mode) {
            case OFF -> 0;
            case PROVISIONAL -> {
                lanes.append(effects, true);
                yield 0;
            }
            case ON -> lanes.append(effects, false);
        };
    }

    @Override
    public boolean isKept(long position) {
        return position <= settled && !lost.contains(position);
    }

    @Override
    public boolean tryToKeep(long position) {
        for (int spins = 0; position > settled; spins++) {
            if (spins == SPINS) {
                lock.lock();
            } else if (!lock.tryLock()) {
                Thread.onSpinWait();
                continue;
            }
            try {
                var _ = position <= settled || commit();
            } finally {
                lock.unlock();
            }
            break;
        }
        return isKept(position);
    }

    @Override
    public void await(long position) {
        if (!tryToKeep(position)) {
            awaitSettled(position, true);
        }
    }

    /** Waits until a position is kept. Returns false if it is lost, or the queue broke first. */
    public boolean awaitKept(long position) {
        awaitSettled(position, false);
        return isKept(position);
    }

    @Override
    public boolean awaitWritten(long position) {
        lock.lock();
        try {
            long failuresBefore = failures;
            while (position > written() && failures == failuresBefore && !broken && !stopped) {
                wakeWriter();
                progressed.awaitUninterruptibly();
            }
            return position <= written();
        } finally {
            lock.unlock();
        }
    }

    /** Makes units refuse to write for a reason that is not the log's own, or stops that. */
    public void refuseFor(@Nullable String reason) {
        otherRefusal = reason;
    }

    /** Returns whether a write has failed, so that the keyspace holds what the log does not. */
    public boolean isBroken() {
        return broken;
    }

    /** Declares all that is not settled lost. Every shard must be locked. */
    public void discardUnwritten() {
        lock.lock();
        try {
            lanes.drop(false);
            long tail = lanes.tail();
            if (tail > settled) {
                lost.add(settled + 1, tail);
                settled = tail;
            }
            broken = false;
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns the position up to which the files have all that is kept. */
    long written() {
        lock.lock();
        try {
            return ring.size() == 0 ? settled : lastWritten;
        } finally {
            lock.unlock();
        }
    }

    QueueMode mode() {
        return mode;
    }

    void use(QueueMode mode) {
        this.mode = mode;
    }

    /** Commits to another ring from now on. The writer calls it during a frame's hand-over. */
    void use(QueueRing next) {
        lock.lock();
        try {
            ring = next;
        } finally {
            lock.unlock();
        }
    }

    /** Begins in the provisional mode, for a writer whose next frame will have an address. */
    void open(long address) {
        lock.lock();
        try {
            lanes.continueAt(address);
            stopped = false;
            mode = QueueMode.PROVISIONAL;
        } finally {
            lock.unlock();
        }
    }

    /** Begins stalled, with frames that an earlier run left and that belong at an address. */
    void inherit(QueuedFrames backlog, long address) {
        lock.lock();
        try {
            ring = QueueRing.holding(backlog);
            stalled = true;
            lanes.continueAt(address + ring.size());
            lastWritten = settled;
            settled = lanes.skipPosition(); // So that they can be waited for.
        } finally {
            lock.unlock();
        }
    }

    /** Forgets the ring and all failures, once the writer has ended. */
    void close() {
        discardUnwritten();
        use(QueueRing.closed());
        stalled = false;
        logRefusal = null;
    }

    /** Returns a copy of the frames that are only in the ring. */
    QueuedFrames backlog() {
        lock.lock();
        try {
            return ring.copy();
        } finally {
            lock.unlock();
        }
    }

    /** Returns which bytes of the increment are only in the ring. */
    QueueRing.RingRange unwritten() {
        lock.lock();
        try {
            return ring.unwritten(settled);
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the ring holds frames that the file has failed to take. */
    boolean isStalled() {
        return stalled;
    }

    /** Refuses writes because the log cannot take them, or with null stops that. */
    void refuse(@Nullable String reason) {
        logRefusal = reason;
    }

    boolean isRefusing() {
        return logRefusal != null;
    }

    /** Wakes the writer for all that is queued, and returns the last position. It does not wait. */
    long flush() {
        lock.lock();
        try {
            wakeWriter();
            return lanes.tail();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Sends later units to another file. The position that it returns settles once the writer has
     * changed files.
     */
    long rotate(IncrementFile successor) {
        lock.lock();
        try {
            if (broken) {
                return lanes.tail();
            }
            handOver(takeFrame(successor));
            return lastTaken;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for something to write. Returns null when the writer should end. */
    @Nullable Write take() {
        lock.lock();
        try {
            long dueNanos = System.nanoTime() + GATHER_NANOS;
            while (true) {
                long leftNanos = dueNanos - System.nanoTime();
                Write next = nextWrite(leftNanos <= 0);
                if (next instanceof QueueRing.RingRange) {
                    writingBytes = next.size();
                    updateFull();
                }
                if (next != null) {
                    return next;
                } else if (stopping) {
                    stopping = false;
                    stopped = true;
                    progressed.signalAll();
                    return null;
                }
                awaitWork(leftNanos);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Reports that what was taken is written, and how long the increment is now. */
    void written(Write taken, long length) {
        lock.lock();
        try {
            ring.writtenTo(length);
            writingBytes = 0;
            lastWritten = taken.position();
            if (taken instanceof PendingFrame) {
                settled = lastWritten;
                lanes.recycle(handedOver.remove());
            }
            stalled = false;
            updateFull();
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Reports that what was taken could not be written, and where the increment still ends. Returns
     * whether that has broken the queue.
     */
    boolean fail(String reason, long endAddress) {
        lock.lock();
        try {
            logRefusal = mode == QueueMode.ON ? reason : null;
            failures++;
            writingBytes = 0;
            stalled = ring.size() > 0;
            writeRequested = false;
            if (!commit()) {
                broken = true;
                lanes.drop(true);
                lanes.continueAt(endAddress + ring.size());
                handedOver.clear();
            }
            full = false;
            progressed.signalAll();
            return broken;
        } finally {
            lock.unlock();
        }
    }

    /** Makes the writer end when it has written all that is queued, or failed to. */
    void stopWriter() {
        lock.lock();
        try {
            stopping = true;
            writeRequested = true;
            workArrived.signal();
        } finally {
            lock.unlock();
        }
    }

    /** Moves the lanes' units to the ring if it can. Returns whether all so far are settled. */
    @GuardedBy("lock")
    private boolean commit() {
        long bytes = lanes.size();
        if (broken || !handedOver.isEmpty() || (bytes > 0 && !ring.accepts(bytes))) {
            return false;
        } else if (bytes == 0) {
            return true;
        }
        PendingFrame taken = takeFrame(null);
        long before = ring.size();
        boolean added = false;
        try {
            added = ring.add(taken.inOrder());
        } finally {
            // If it has grown since it was measured, or anything threw, no later frame may pass it.
            if (!added) {
                handOver(taken);
            }
        }
        if (!added) {
            return false;
        }
        if (before == 0) {
            lastWritten = settled;
        }
        settled = taken.position;
        lanes.recycle(taken);
        if (writerIdle || (!fillsAWrite(before) && fillsAWrite(ring.size()))) {
            writerIdle = false;
            workArrived.signal();
        }
        updateFull();
        progressed.signalAll();
        return true;
    }

    @GuardedBy("lock")
    private @Nullable Write nextWrite(boolean due) {
        boolean requested = writeRequested;
        // What the ring has no room for is asked for again once the ring is written.
        writeRequested = requested && !broken && !commit();
        if (broken) {
            return null;
        } else if (ring.size() > 0) {
            boolean wanted = requested || !handedOver.isEmpty();
            return wanted || (!stalled && (due || fillsAWrite(ring.size())))
                    ? ring.unwritten(settled)
                    : null;
        } else if (writeRequested && handedOver.isEmpty()) {
            writeRequested = false;
            handOver(takeFrame(null));
        }
        return handedOver.peek();
    }

    @GuardedBy("lock")
    @SuppressWarnings("WaitNotInLoop") // The loop is in take.
    private void awaitWork(long nanos) {
        writerIdle = nanos <= 0 && !stalled;
        if (nanos <= 0) {
            workArrived.awaitUninterruptibly();
        } else {
            try {
                var _ = workArrived.awaitNanos(nanos);
            } catch (InterruptedException e) {
                // The interrupt is dropped, because it would close the file at the next write.
            }
        }
        writerIdle = false;
    }

    private void awaitSettled(long position, boolean throughRewind) {
        lock.lock();
        try {
            while (position > settled && (throughRewind || !broken)) {
                if (position > lastTaken && !commit()) {
                    wakeWriter();
                }
                if (position > settled) {
                    progressed.awaitUninterruptibly();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private void noteGrowth() {
        lock.lock();
        try {
            if (!commit() && lanes.size() >= WAKE_WRITER_BYTES) {
                updateFull();
                wakeWriter();
            }
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private PendingFrame takeFrame(@Nullable IncrementFile successor) {
        PendingFrame taken = lanes.takeFrame(successor);
        lastTaken = taken.position;
        return taken;
    }

    @GuardedBy("lock")
    private void handOver(PendingFrame frame) {
        handedOver.add(frame);
        workArrived.signal();
        updateFull();
    }

    /**
     * Holds new writes back while three eighths of the ring wait for the writer. Units can so fill
     * as much as it is writing, and those that are running still have a quarter if the file fails.
     */
    @GuardedBy("lock")
    private void updateFull() {
        boolean isFull =
                !stalled
                        && (ring.size() - writingBytes > ring.capacity() / 8 * 3L
                                || lanes.size() >= MAX_QUEUED_BYTES);
        if (full != isFull) {
            full = isFull;
            progressed.signalAll();
        }
    }

    @GuardedBy("lock")
    private boolean fillsAWrite(long bytes) {
        return bytes >= ring.capacity() / WRITES_PER_RING;
    }

    @GuardedBy("lock")
    private void wakeWriter() {
        if (!writeRequested) {
            writeRequested = true;
            workArrived.signal();
        }
    }
}
