package dev.olivine.server.events.feed;

import com.google.errorprone.annotations.concurrent.GuardedBy;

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
 * A bounded queue of the changes to a range of keys. Writers never wait for it: a batch that does
 * not fit is dropped whole, and one overflow marker replaces each run of dropped batches.
 */
public final class FeedSubscription {
    private final EffectLog log;
    private final int database;
    private final KeyRange range;
    private final long capacityBytes;
    private final Consumer<FeedSubscription> onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition arrived = lock.newCondition();

    @GuardedBy("lock")
    private final Deque<ChangeBatch> queue = new ArrayDeque<>();

    @GuardedBy("lock")
    private long queuedBytes;

    @GuardedBy("lock")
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
     * Takes the next batch, after waiting for the log to write it. As with a reply, nobody sees a
     * change that a crash could undo.
     *
     * @return null if the timeout passed, or the subscription {@link #isOver}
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

    /** Whether the subscription has ended and its queue is empty. */
    public boolean isOver() {
        lock.lock();
        try {
            return ended && queue.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    /** Stops queueing changes, and wakes the threads that wait in {@link #poll}. */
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

    /** Whether a change is in this subscription's range. A null key means the whole database. */
    boolean wants(int changedDatabase, @Nullable Bytes key) {
        return changedDatabase == database && (key == null || range.contains(key));
    }

    void offer(ChangeBatch batch) {
        lock.lock();
        try {
            if (ended) {
                return;
            } else if (batch.bytes() <= capacityBytes - queuedBytes) {
                queue.add(batch);
                queuedBytes += batch.bytes();
            } else if (queue.isEmpty() || !queue.getLast().isOverflow()) {
                queue.add(ChangeBatch.overflow(batch.batch()));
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
