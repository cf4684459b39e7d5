package dev.olivine.server.events.feed;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The embedded API's subscriptions to key changes. The feed listens to the keyspace only while it
 * has a subscription, so until then it costs a unit nothing.
 */
public final class ChangeFeed {
    private final Keyspace keyspace;
    private final EffectLog log;
    private final ChangeListener listener = this::beginUnit;

    /** Changed only under this object's monitor. */
    private final List<FeedSubscription> subscriptions = new CopyOnWriteArrayList<>();

    @GuardedBy("this")
    private long lastBatch;

    public ChangeFeed(Keyspace keyspace, EffectLog log) {
        this.keyspace = keyspace;
        this.log = log;
    }

    /** Subscribes to a key range of one database, starting with the next unit of work. */
    public synchronized FeedSubscription subscribe(
            int database, KeyRange range, long capacityBytes) {
        FeedSubscription subscription =
                new FeedSubscription(log, database, range, capacityBytes, this::unsubscribe);
        subscriptions.add(subscription);
        if (subscriptions.size() == 1) {
            keyspace.addChangeListener(listener);
        }
        return subscription;
    }

    /** Ends every subscription. Changes that are already queued can still be polled. */
    public void close() {
        subscriptions.forEach(FeedSubscription::end);
    }

    /** Numbers and queues a unit's changes in one step, so that all subscriptions see one order. */
    synchronized void publish(PendingChanges changes, long logPosition) {
        changes.deliver(++lastBatch, logPosition);
    }

    private synchronized void unsubscribe(FeedSubscription subscription) {
        if (subscriptions.remove(subscription) && subscriptions.isEmpty()) {
            keyspace.removeChangeListener(listener);
        }
    }

    /**
     * Watchers skip loads. After a full sync they get one reset, and a reload after a failed write
     * only takes back changes that they were never given.
     */
    private ChangeListener.@Nullable Collector beginUnit(boolean loading) {
        return loading ? null : new PendingChanges(this, subscriptions);
    }
}
