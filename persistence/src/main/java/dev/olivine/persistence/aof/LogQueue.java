package dev.olivine.persistence.aof;

import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.Log;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/**
 * The meeting place of the units that append and the {@link LogWriter} that writes.
 *
 * <p>Units fill one batch while the writer writes the other. Appending does not wake the writer;
 * waiting does. So whatever was appended before anyone needs an answer shares a write, and under
 * {@code always} a sync.
 *
 * <p>When a write fails the queue is <em>broken</em>: nothing more is written and nothing settles,
 * until the keyspace has been rewound to what the file holds and {@link #discardUnwritten} declares
 * the rest lost.
 */
public final class LogQueue implements Log {
    private static final long MAX_QUEUED_BYTES = 8 * 1024 * 1024;
    private static final long WAKE_WRITER_BYTES = 1024 * 1024;

    /** Changed only with every shard locked. */
    enum Mode {
        /** Effects are dropped. */
        OFF,

        /** Effects are written, but nobody waits for them: the log has no base yet. */
        PROVISIONAL,

        ON
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workArrived = lock.newCondition();
    private final Condition progressed = lock.newCondition();

    // Guarded by the lock.
    private Batch filling = new Batch();
    private @Nullable Batch rotating;
    private @Nullable Batch spare;
    private long tail;
    private long takenBytes;
    private boolean wanted;
    private boolean stopping;

    // Written under the lock, and read without it.
    private volatile Mode mode = Mode.OFF;
    private volatile long settled;
    private volatile long lastLost = -1;
    private volatile boolean full;
    private volatile boolean broken;
    private volatile @Nullable String logRefusal;
    private volatile @Nullable String otherRefusal;

    /** The first and last position of each run that was lost. */
    private final NavigableMap<Long, Long> lost = new ConcurrentSkipListMap<>();

    private volatile ObjLongConsumer<Step> listener = (_, _) -> {};

    @Override
    public long queuedBytes() {
        lock.lock();
        try {
            return takenBytes + filling.size() + (rotating == null ? 0 : rotating.size());
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void timeWith(ObjLongConsumer<Step> listener) {
        this.listener = listener;
    }

    /** Reports a step that has just ended. */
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
        return mode != Mode.OFF;
    }

    @Override
    public long append(Effects effects) {
        if (!wantsEffects()) {
            return 0;
        }
        lock.lock();
        try {
            tail++;
            if (!broken) {
                filling.add(effects);
                if (filling.size() >= WAKE_WRITER_BYTES) {
                    full = filling.size() >= MAX_QUEUED_BYTES;
                    wakeWriter();
                }
            }
            return mode == Mode.ON ? tail : 0;
        } finally {
            lock.unlock();
        }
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

    /** Whether a write has failed, and the keyspace holds what the log does not. */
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
        locked(
                () -> {
                    if (tail > settled) {
                        lost.put(settled + 1, tail);
                        lastLost = tail;
                        settled = tail;
                    }
                    broken = false;
                    progressed.signalAll();
                });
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

    /** Says where the next frame will be written. Nothing may be queued. */
    void continueAt(long address) {
        locked(() -> filling.address = address);
    }

    /** Refuses writes because the log cannot take them, or with null stops that. */
    void refuse(@Nullable String reason) {
        logRefusal = reason;
    }

    boolean isRefusing() {
        return logRefusal != null;
    }

    /** Has everything that is queued written, and returns its last position. */
    long flush() {
        lock.lock();
        try {
            wakeWriter();
            return tail;
        } finally {
            lock.unlock();
        }
    }

    /** Sends what follows to another file. The position returned settles once that is so. */
    long rotate(IncrementFile successor) {
        lock.lock();
        try {
            tail++;
            if (!broken) {
                rotating = swap();
                rotating.successor = successor;
                filling.address = successor.endAddress();
                workArrived.signal();
            }
            return tail;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for a batch to write. Returns null when the writer should end. */
    @Nullable Batch take() {
        lock.lock();
        try {
            while (rotating == null && !(wanted && filling.size() > 0)) {
                if (stopping) {
                    stopping = false;
                    return null;
                }
                wanted = false;
                workArrived.awaitUninterruptibly();
            }
            Batch batch = rotating;
            rotating = null;
            if (batch == null) {
                wanted = false;
                batch = swap();
            }
            takenBytes = batch.size();
            return batch;
        } finally {
            lock.unlock();
        }
    }

    void written(Batch batch) {
        lock.lock();
        try {
            settled = batch.position;
            takenBytes = 0;
            batch.clear();
            spare = batch;
            progressed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Breaks the queue, after the batch that was taken could not be written. */
    void fail(String reason, long nextFrameAddress) {
        locked(
                () -> {
                    logRefusal = mode == Mode.ON ? reason : null;
                    broken = true;
                    takenBytes = 0;
                    filling.clear();
                    filling.address = nextFrameAddress;
                    rotating = null;
                    full = false;
                    progressed.signalAll();
                });
    }

    /** Makes the writer end when it has written all that is queued. */
    void stopWriter() {
        locked(
                () -> {
                    stopping = true;
                    wanted = true;
                    workArrived.signal();
                });
    }

    private void awaitSettled(long position, boolean throughRewind) {
        lock.lock();
        try {
            while (position > settled && (throughRewind || !broken)) {
                if (position > filling.position) {
                    wakeWriter();
                }
                progressed.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Takes the filling batch. Its successor starts at, and remembers, the position it ends at. */
    private Batch swap() {
        Batch taken = filling;
        filling = spare != null ? spare : new Batch();
        spare = null;
        taken.position = tail;
        filling.position = tail;
        filling.address = taken.endAddress();
        if (full) {
            full = false;
            progressed.signalAll();
        }
        return taken;
    }

    private void wakeWriter() {
        if (!wanted) {
            wanted = true;
            workArrived.signal();
        }
    }

    private void locked(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
