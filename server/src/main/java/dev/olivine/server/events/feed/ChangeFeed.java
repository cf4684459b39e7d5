package dev.olivine.server.events.feed;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.storage.KeyRange;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The subscriptions of one server. While there is none, a unit pays one read for it. */
public final class ChangeFeed {
    private final EffectLog log;
    private final List<FeedSubscription> subscriptions = new CopyOnWriteArrayList<>();
    private long lastBatch;

    public ChangeFeed(EffectLog log) {
        this.log = log;
    }

    /** Follows a range of one database, from the next unit that begins. */
    public FeedSubscription subscribe(int database, KeyRange range, long capacityBytes) {
        FeedSubscription subscription =
                new FeedSubscription(log, database, range, capacityBytes, subscriptions::remove);
        subscriptions.add(subscription);
        return subscription;
    }

    /** Something to collect a unit's changes in, or null if nobody wants any. */
    public @Nullable PendingChanges draft() {
        return subscriptions.isEmpty() ? null : new PendingChanges(subscriptions);
    }

    /**
     * Queues a unit's changes. Its shards must be locked still, so that the changes to a key are
     * queued in the order in which they were made.
     */
    public void publish(PendingChanges draft, long logPosition) {
        if (!draft.isEmpty()) {
            synchronized (this) {
                draft.deliver(++lastBatch, logPosition);
            }
        }
    }

    /** Ends every subscription. What each has queued can still be taken. */
    public void close() {
        subscriptions.forEach(FeedSubscription::end);
    }
}
