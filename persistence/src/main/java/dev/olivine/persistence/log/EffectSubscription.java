package dev.olivine.persistence.log;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The effects of every unit since some instant, in the order of the log, for one reader such as a
 * replica's connection. Applied to a snapshot of that instant, they give the server's data.
 *
 * <p>A unit is handed out only once the log has it, and never if the log loses it. With the log
 * off, that is at once. Writers never wait for the reader: when its queue is full the subscription
 * ends, because a stream with a gap is of no use. One thread at a time may {@link #take}.
 */
public final class EffectSubscription implements AutoCloseable {
    /** The largest capacity that a subscription can have. */
    public static final int MAX_CAPACITY_BYTES = 1 << 30;

    /** What the objects around a unit's bytes count against the capacity. */
    private static final int OVERHEAD_BYTES = 96;

    /**
     * One unit's effects.
     *
     * @param position rises from unit to unit, and is the same for every subscription. It has gaps,
     *     and means nothing after a restart.
     * @param resp the commands, which begin with a SELECT. Subscriptions share these bytes.
     */
    public record CommittedUnit(long position, Bytes resp) {}

    /** Why a subscription has ended. */
    public enum EndReason {
        /** The reader or the server has closed it. */
        CLOSED,
        /** A unit did not fit beside those that were not yet taken. */
        OVERFLOWED,
        /** A full sync has loaded other data, which no effect describes. */
        DATA_REPLACED
    }

    private record Queued(CommittedUnit unit, long logPosition) {
        long bytes() {
            return (long) unit.resp().length() + OVERHEAD_BYTES;
        }
    }

    private final EffectLog log;
    private final int capacityBytes;
    private final Consumer<EffectSubscription> onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();

    @GuardedBy("lock")
    private final Deque<Queued> queue = new ArrayDeque<>();

    @GuardedBy("lock")
    private long queuedBytes;

    /** Is set once, under the lock. */
    private volatile @Nullable EndReason ending;

    EffectSubscription(EffectLog log, int capacityBytes, Consumer<EffectSubscription> onEnd) {
        checkCapacity(capacityBytes);
        this.log = log;
        this.capacityBytes = capacityBytes;
        this.onEnd = onEnd;
    }

    /** Throws unless a subscription can have this capacity. */
    public static void checkCapacity(int capacityBytes) {
        if (capacityBytes < 1 || capacityBytes > MAX_CAPACITY_BYTES) {
            throw new IllegalArgumentException(
                    "the capacity must be from 1 to " + MAX_CAPACITY_BYTES + " bytes");
        }
    }

    /**
     * Waits for the next unit. Call it with no shard locked.
     *
     * @return null once the subscription has ended, and all that came before its end is taken
     */
    public @Nullable CommittedUnit take() throws InterruptedException {
        for (Queued next = dequeue(); next != null; next = dequeue()) {
            log.await(next.logPosition());
            if (log.isKept(next.logPosition())) {
                return next.unit();
            }
        }
        return null;
    }

    /** Returns why no more units are queued, or null while they are. */
    public @Nullable EndReason ending() {
        return ending;
    }

    @Override
    public void close() {
        end(EndReason.CLOSED);
    }

    int capacityBytes() {
        return capacityBytes;
    }

    void offer(CommittedUnit unit, long logPosition) {
        Queued next = new Queued(unit, logPosition);
        lock.lock();
        try {
            if (next.bytes() > capacityBytes - queuedBytes) {
                end(EndReason.OVERFLOWED);
            } else if (ending == null) {
                queue.add(next);
                queuedBytes += next.bytes();
                changed.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    void end(EndReason why) {
        lock.lock();
        try {
            if (ending == null) {
                ending = why;
                onEnd.accept(this);
                changed.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Queued dequeue() throws InterruptedException {
        lock.lock();
        try {
            while (queue.isEmpty() && ending == null) {
                changed.await();
            }
            Queued next = queue.poll();
            queuedBytes -= next == null ? 0 : next.bytes();
            return next;
        } finally {
            lock.unlock();
        }
    }
}
