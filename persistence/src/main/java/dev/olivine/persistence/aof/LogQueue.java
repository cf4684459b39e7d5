package dev.olivine.persistence.aof;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.ReplicationStream.StreamSource;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.FollowedPosition;
import dev.olivine.storage.LockConvoys;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/**
 * The queue between the units that append and the {@link LogWriter} that writes.
 *
 * <p>Units fill the {@link AppendLanes}, and share no lock to do so. The first thread that needs a
 * position settled commits all that the lanes hold to the {@link QueueRing}. So the lock here is
 * taken once for a pipeline, and a reply waits for no other thread. The writer empties the ring in
 * large writes.
 *
 * <p>This class has the lock, and decides who waits and who is woken. {@link QueueContents} has the
 * steps that are taken under that lock, and says what becomes of a frame that cannot be committed
 * or written.
 *
 * <p>The volatile fields are read with no lock, on the path of every request.
 */
public final class LogQueue implements EffectLog {
    private static final long WAKE_WRITER_BYTES = 1024 * 1024;
    private static final int MAX_LANES = 16;

    /** After a write, the next waits this long, or until the ring fills a write. */
    private static final long GATHER_NANOS = 5_000_000;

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

    private final ReplicationStream stream;
    private final ReentrantLock lock = new LockConvoys.ConvoyEndingLock();
    private final Condition workArrived = lock.newCondition();
    private final Condition progressed = lock.newCondition();

    /** Every use of the lanes other than an append holds the lock. */
    private final AppendLanes lanes;

    private final QueueContents contents;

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
    private volatile boolean full;
    private volatile @Nullable String logRefusal;
    private volatile @Nullable String otherRefusal;
    private volatile ObjLongConsumer<DiskStep> listener = (_, _) -> {};

    private LogQueue(int width, ReplicationStream stream) {
        this.stream = stream;
        lanes = new AppendLanes(width, this::noteGrowth);
        contents = new QueueContents(lanes, stream, () -> mode == QueueMode.ON);
    }

    public static LogQueue of(Keyspace keyspace, ReplicationStream stream) {
        int cores = Runtime.getRuntime().availableProcessors();
        // A value that may leave memory must know its place in the file as soon as it is logged.
        boolean singleLane = cores == 1 || keyspace.valuesOnDisk();
        return new LogQueue(singleLane ? 1 : Math.min(2 * cores, MAX_LANES), stream);
    }

    @Override
    public long queuedBytes() {
        lock.lock();
        try {
            return contents.size();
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
    public boolean hasRoom() {
        return !full;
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
        return mode != QueueMode.OFF || stream.exists();
    }

    @Override
    public long append(Effects effects) {
        FollowedPosition followed = effects.followed();
        if (followed != null) {
            stream.noteApplied(followed);
        }
        if (mode == QueueMode.ON) {
            return lanes.append(effects, false);
        } else if (mode == QueueMode.PROVISIONAL) {
            var _ = lanes.append(effects, true);
        }
        if (stream.source() == StreamSource.THIS_SERVER) {
            stream.enterUnit(effects);
        }
        return 0;
    }

    @Override
    public boolean wantsMessages() {
        return stream.wantsMessages();
    }

    @Override
    public long appendMessages(Effects messages) {
        // The caller may hold no shard, so only this lock keeps the log from being switched between
        // the test of the mode and the append.
        lock.lock();
        try {
            if (mode != QueueMode.ON) {
                stream.enterMessages(messages);
                return 0;
            }
            // Their frames would use up the room that a failed log has left for units.
            return isRefusing() ? 0 : lanes.appendMessages(messages);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Returns the position of the last frame that has entered the stream, or 0 if it is settled.
     */
    public long unsettledInStream() {
        lock.lock();
        try {
            return mode == QueueMode.ON ? contents.lastUnsettledFrame() : 0;
        } finally {
            lock.unlock();
        }
    }

    /** Makes all that has been appended enter the replication stream. It does not wait. */
    public void enterStream() {
        lock.lock();
        try {
            if (mode == QueueMode.ON && !isBroken() && !commit() && lanes.size() > 0) {
                var _ = contents.handOver(null);
                workArrived.signal();
                updateFull();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Runs an action once every unit is settled, while no frame can be made. Every shard must be
     * locked. It runs nothing if the queue is broken.
     */
    public void runOnceSettled(Runnable action) {
        lock.lock();
        try {
            boolean isOn = mode == QueueMode.ON;
            if (isOn) {
                awaitSettled(lanes.tail(), false);
            }
            if (!isOn || !isBroken()) {
                action.run();
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean isKept(long position) {
        return contents.isKept(position);
    }

    @Override
    public boolean tryToKeep(long position) {
        for (int spins = 0; position > contents.settled(); spins++) {
            if (spins == SPINS) {
                lock.lock();
            } else if (!lock.tryLock()) {
                Thread.onSpinWait();
                continue;
            }
            try {
                var _ = position <= contents.settled() || commit();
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
            while (position > written() && failures == failuresBefore && !isBroken() && !stopped) {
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
        return contents.isBroken();
    }

    /** Declares all that is not settled lost. Every shard must be locked. */
    public void discardUnwritten() {
        lock.lock();
        try {
            contents.discardUnwritten();
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns the position up to which the files have all that is kept. */
    long written() {
        lock.lock();
        try {
            return contents.written();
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
            contents.use(next);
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

    /** See {@link QueueContents#inherit}. */
    void inherit(QueuedFrames backlog, long address) {
        lock.lock();
        try {
            contents.inherit(backlog, address);
        } finally {
            lock.unlock();
        }
    }

    /** Forgets the ring and all failures, once the writer has ended. */
    void close() {
        lock.lock();
        try {
            contents.close();
            logRefusal = null;
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns a copy of the frames that are only in the ring. */
    QueuedFrames backlog() {
        lock.lock();
        try {
            return contents.ring().copy();
        } finally {
            lock.unlock();
        }
    }

    /** Returns which bytes of the increment are only in the ring. */
    QueueRing.RingRange unwritten() {
        lock.lock();
        try {
            return contents.ring().unwritten(contents.settled());
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the ring holds frames that the file has failed to take. */
    boolean isStalled() {
        return contents.isStalled();
    }

    /** Refuses writes because the log cannot take them, or with null stops that. */
    void refuse(@Nullable String reason) {
        logRefusal = reason;
    }

    boolean isRefusing() {
        return logRefusal != null;
    }

    /** Wakes the writer for all that is queued, and returns the last position. It does not wait. */
    public long flush() {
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
            if (isBroken()) {
                return lanes.tail();
            }
            long position = contents.handOver(successor);
            workArrived.signal();
            updateFull();
            return position;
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
                if (next != null) {
                    updateFull();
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
            contents.endWrite(taken, length);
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
            writeRequested = false;
            contents.failWrite(endAddress);
            full = false;
            progressed.signalAll();
            return contents.isBroken();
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

    /** Commits if it can, and wakes those whom that concerns. Returns whether all is settled. */
    @GuardedBy("lock")
    private boolean commit() {
        long settledBefore = contents.settled();
        boolean filledAWrite = contents.fillsAWrite();
        try {
            return contents.commit();
        } finally {
            if (contents.settled() > settledBefore) {
                if (writerIdle || (!filledAWrite && contents.fillsAWrite())) {
                    writerIdle = false;
                    workArrived.signal();
                }
                updateFull();
                progressed.signalAll();
            } else if (contents.firstHandedOver() != null) {
                workArrived.signal();
            }
        }
    }

    @GuardedBy("lock")
    private @Nullable Write nextWrite(boolean due) {
        boolean requested = writeRequested;
        // What the ring has no room for is asked for again once the ring is written.
        writeRequested = requested && !isBroken() && !commit();
        if (isBroken()) {
            return null;
        } else if (contents.ring().size() > 0) {
            boolean wanted = requested || contents.firstHandedOver() != null;
            return wanted || (!isStalled() && (due || contents.fillsAWrite()))
                    ? contents.beginRingWrite()
                    : null;
        } else if (writeRequested && contents.firstHandedOver() == null) {
            writeRequested = false;
            var _ = contents.handOver(null);
        }
        return contents.firstHandedOver();
    }

    @GuardedBy("lock")
    @SuppressWarnings("WaitNotInLoop") // The loop is in take.
    private void awaitWork(long nanos) {
        writerIdle = nanos <= 0 && !isStalled();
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
            while (position > contents.settled() && (throughRewind || !isBroken())) {
                if (contents.isInLanes(position) && !commit()) {
                    wakeWriter();
                }
                if (position > contents.settled()) {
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
    private void updateFull() {
        boolean isFull = contents.isFull();
        if (full != isFull) {
            full = isFull;
            progressed.signalAll();
        }
    }

    @GuardedBy("lock")
    private void wakeWriter() {
        if (!writeRequested) {
            writeRequested = true;
            workArrived.signal();
        }
    }
}
