package dev.olivine.server.feed;

import dev.olivine.persistence.log.Log;
import dev.olivine.storage.KeyRange;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The subscriptions of one server. While there is none, a unit pays one read for it. */
public final class Feed {
    private final Log log;
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private long lastBatch;

    public Feed(Log log) {
        this.log = log;
    }

    /** Follows a range of one database, from the next unit that begins. */
    public Subscription subscribe(int database, KeyRange range, long capacityBytes) {
        Subscription subscription =
                new Subscription(log, database, range, capacityBytes, subscriptions::remove);
        subscriptions.add(subscription);
        return subscription;
    }

    /** Something to collect a unit's changes in, or null if nobody wants any. */
    public @Nullable Draft draft() {
        return subscriptions.isEmpty() ? null : new Draft(subscriptions);
    }

    /**
     * Queues a unit's changes. Its shards must be locked still, so that the changes to a key are
     * queued in the order in which they were made.
     */
    public void publish(Draft draft, long logPosition) {
        if (!draft.isEmpty()) {
            synchronized (this) {
                draft.deliver(++lastBatch, logPosition);
            }
        }
    }

    /** Ends every subscription. What each has queued can still be taken. */
    public void close() {
        subscriptions.forEach(Subscription::end);
    }
}
