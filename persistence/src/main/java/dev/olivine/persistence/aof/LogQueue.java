package dev.olivine.persistence.aof;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.EffectPublisher;
import dev.olivine.persistence.log.Effects;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/**
 * The queue between the units that append and the {@link LogWriter} that writes.
 *
 * <p>Units fill the {@link AppendLanes} while the writer writes the frame that it last took from
 * them. Appending does not wake the writer; waiting does. So whatever was appended before anyone
 * needs an answer shares a write, and under {@code always} a sync.
 *
 * <p>When a write fails the queue is <em>broken</em>: nothing more is written and nothing settles,
 * until the keyspace has been rewound to what the file holds and {@link #discardUnwritten} declares
 * the rest lost.
 *
 * <p>The volatile fields are read with no lock, on the path of every request. The positions and
 * flags among them are written under the lock.
 */
public final class LogQueue implements EffectLog {
    private static final long MAX_QUEUED_BYTES = 8 * 1024 * 1024;
    private static final long WAKE_WRITER_BYTES = 1024 * 1024;
    private static final int MAX_LANES = 16;

    /** What becomes of appended effects. It changes only with every shard locked. */
    enum Mode {
        /** Effects are dropped. */
        OFF,

        /** Effects are written, but nobody waits for them: the log has no base yet. */
        PROVISIONAL,

        ON
    }

    private final EffectPublisher publisher = new EffectPublisher(this, this::enqueue);
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workArrived = lock.newCondition();
    private final Condition progressed = lock.newCondition();

    /** Every use of the lanes other than an append holds the lock. */
    private final AppendLanes lanes;

    /** The last frame for the old file, between a rotation and the writer's next take. */
    @GuardedBy("lock")
    private @Nullable PendingFrame rotating;

    @GuardedBy("lock")
    private long lastTaken;

    @GuardedBy("lock")
    private long takenBytes;

    @GuardedBy("lock")
    private boolean writeRequested;

    @GuardedBy("lock")
    private boolean stopping;

    private volatile Mode mode = Mode.OFF;
    private volatile long settled;
    private volatile long lastLost = -1;
    private volatile boolean full;
    private volatile boolean broken;
    private volatile @Nullable String logRefusal;
    private volatile @Nullable String otherRefusal;

    /** Maps the first position of each lost run to its last. */
    private final NavigableMap<Long, Long> lost = new ConcurrentSkipListMap<>();

    private volatile ObjLongConsumer<Step> listener = (_, _) -> {};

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
            return takenBytes + lanes.size() + (rotating == null ? 0 : rotating.size());
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void timeWith(ObjLongConsumer<Step> listener) {
        this.listener = listener;
    }

    /** Reports the duration of a step that has just ended. */
    void took(Step step, long startedNanos) {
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
        return mode != Mode.OFF || publisher.hasSubscriptions();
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
        if (position > settled) {
            return false;
        } else if (position > lastLost) {
            return true;
        }
        Map.Entry<Long, Long> run = lost.floorEntry(position);
        return run == null || position > run.getValue();
    }

    @Override
    public void await(long position) {
        if (position > settled) {
            awaitSettled(position, true);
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

    /** Waits until a position is written. Returns false if the queue broke first. */
    public boolean awaitWritten(long position) {
        awaitSettled(position, false);
        return isKept(position);
    }

    /** Declares all that is not written lost. Every shard must be locked. */
    public void discardUnwritten() {
        lock.lock();
        try {
            lanes.drop(false);
            long tail = lanes.tail();
            if (tail > settled) {
                lost.put(settled + 1, tail);
                lastLost = tail;
                settled = tail;
            }
            broken = false;
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    long settled() {
        return settled;
    }

    Mode mode() {
        return mode;
    }

    void use(Mode mode) {
        this.mode = mode;
    }

    /** Sets the address of the next frame. Nothing may be queued. */
    void continueAt(long address) {
        lock.lock();
        try {
            lanes.continueAt(address);
        } finally {
            lock.unlock();
        }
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
            rotating = takeFrame(successor);
            workArrived.signal();
            return lastTaken;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for something to write. Returns null when the writer should end. */
    @Nullable PendingFrame take() {
        lock.lock();
        try {
            while (rotating == null && !(writeRequested && lanes.size() > 0)) {
                if (stopping) {
                    stopping = false;
                    return null;
                }
                writeRequested = false;
                workArrived.awaitUninterruptibly();
            }
            PendingFrame taken = rotating;
            rotating = null;
            if (taken == null) {
                writeRequested = false;
                taken = takeFrame(null);
            }
            takenBytes = taken.size();
            return taken;
        } finally {
            lock.unlock();
        }
    }

    void written(PendingFrame taken) {
        lock.lock();
        try {
            settled = taken.position;
            takenBytes = 0;
            lanes.recycle(taken);
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Breaks the queue, after what was taken could not be written. */
    void fail(String reason, long nextFrameAddress) {
        lock.lock();
        try {
            logRefusal = mode == Mode.ON ? reason : null;
            broken = true;
            takenBytes = 0;
            lanes.drop(true);
            lanes.continueAt(nextFrameAddress);
            rotating = null;
            full = false;
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Makes the writer end when it has written all that is queued. */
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

    private void awaitSettled(long position, boolean throughRewind) {
        lock.lock();
        try {
            while (position > settled && (throughRewind || !broken)) {
                if (position > lastTaken) {
                    wakeWriter();
                }
                progressed.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    private void noteGrowth() {
        lock.lock();
        try {
            long size = lanes.size();
            if (size >= WAKE_WRITER_BYTES) {
                full = size >= MAX_QUEUED_BYTES;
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
        if (full) {
            full = false;
            progressed.signalAll();
        }
        return taken;
    }

    @GuardedBy("lock")
    private void wakeWriter() {
        if (!writeRequested) {
            writeRequested = true;
            workArrived.signal();
        }
    }
}
