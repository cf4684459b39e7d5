package dev.olivine.server.events.feed;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * A bounded queue of the changes to a range of keys. Writers never wait for it: a unit that does
 * not fit is dropped whole, and one overflow mark stands for each run of such units.
 */
public final class FeedSubscription {
    private final EffectLog log;
    private final int database;
    private final KeyRange range;
    private final long capacityBytes;
    private final Consumer<FeedSubscription> onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition arrived = lock.newCondition();

    // Guarded by the lock.
    private final Deque<ChangeBatch> queue = new ArrayDeque<>();
    private long queuedBytes;
    private boolean ended;

    FeedSubscription(
            EffectLog log,
            int database,
            KeyRange range,
            long capacityBytes,
            Consumer<FeedSubscription> onEnd) {
        this.log = log;
        this.database = database;
        this.range = range;
        this.capacityBytes = capacityBytes;
        this.onEnd = onEnd;
    }

    /**
     * Takes the next unit's changes, once the log has them: as with a reply, nobody sees what a
     * crash could take back.
     *
     * @return null if none came in time, or the subscription {@link #isOver}
     */
    public @Nullable ChangeBatch poll(long timeoutNanos) throws InterruptedException {
        long started = System.nanoTime();
        while (true) {
            ChangeBatch next = dequeue(timeoutNanos - (System.nanoTime() - started));
            if (next == null) {
                return null;
            }
            log.await(next.logPosition());
            if (log.isKept(next.logPosition())) {
                return next;
            }
        }
    }

    /** Whether it has ended, and all that it had queued is taken. */
    public boolean isOver() {
        lock.lock();
        try {
            return ended && queue.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    /** Queues nothing more, and wakes those who wait. */
    public void end() {
        onEnd.accept(this);
        lock.lock();
        try {
            ended = true;
            arrived.signalAll();
        } finally {
            lock.unlock();
        }
    }

    long capacityBytes() {
        return capacityBytes;
    }

    /** Takes null for a change to the whole database. */
    boolean wants(int changedDatabase, @Nullable Bytes key) {
        return changedDatabase == database && (key == null || range.contains(key));
    }

    void offer(ChangeBatch delivery) {
        lock.lock();
        try {
            if (ended) {
                return;
            } else if (delivery.bytes() <= capacityBytes - queuedBytes) {
                queue.add(delivery);
                queuedBytes += delivery.bytes();
            } else if (queue.isEmpty() || !queue.getLast().isOverflow()) {
                queue.add(ChangeBatch.overflow(delivery.batch()));
            }
            arrived.signal();
        } finally {
            lock.unlock();
        }
    }

    private @Nullable ChangeBatch dequeue(long timeoutNanos) throws InterruptedException {
        lock.lock();
        try {
            long left = timeoutNanos;
            while (queue.isEmpty() && !ended && left > 0) {
                left = arrived.awaitNanos(left);
            }
            ChangeBatch next = queue.poll();
            queuedBytes -= next == null ? 0 : next.bytes();
            return next;
        } finally {
            lock.unlock();
        }
    }
}
