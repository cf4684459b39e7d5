package dev.olivine;

import dev.olivine.server.events.feed.ChangeBatch;
import dev.olivine.server.events.feed.FeedSubscription;
import dev.olivine.server.events.feed.KeyChange;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Receives the changes to the keys under a prefix, made by this program or by any client, in the
 * order in which they were made. They arrive one batch at a time, and only once they are in the
 * log.
 *
 * <p>No writer waits for a watcher. A batch that does not fit in the buffer is dropped, and an
 * {@link Event.Kind#OVERFLOW} marks the gap. It is thread-safe.
 */
public final class Watcher implements AutoCloseable {
    private final FeedSubscription subscription;

    Watcher(FeedSubscription subscription) {
        this.subscription = subscription;
    }

    /**
     * Returns the events of the next batch, or an empty list if the time runs out or the watcher
     * has ended.
     *
     * @throws InterruptedException if the thread is interrupted; no event is lost, and other
     *     threads are not affected
     */
    public List<Event> poll(Duration timeout) throws InterruptedException {
        ChangeBatch next = subscription.poll(Math.max(TimeUnit.NANOSECONDS.convert(timeout), 0));
        if (next == null) {
            return List.of();
        }
        return next.changes().stream().map(change -> event(change, next.batch())).toList();
    }

    /** Waits for the events of the next batch. It returns none only when the watcher has ended. */
    public List<Event> take() throws InterruptedException {
        return poll(Duration.ofNanos(Long.MAX_VALUE));
    }

    /** Whether the watcher or its store is closed, and every earlier event has been taken. */
    public boolean hasEnded() {
        return subscription.isOver();
    }

    /** Stops watching, and wakes any thread that waits. Earlier events can still be taken. */
    @Override
    public void close() {
        subscription.end();
    }

    private static Event event(KeyChange change, long batch) {
        Event.Kind kind = Event.Kind.valueOf(change.kind().name());
        return new Event(kind, batch, array(change.key()), array(change.value()));
    }

    private static byte @Nullable [] array(@Nullable Bytes bytes) {
        return bytes == null ? null : bytes.array();
    }
}
