package dev.olivine.server.events.feed;

import dev.olivine.server.events.feed.KeyChange.ChangeKind;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the changes of one unit of work, separately for each subscription that wants them. */
final class PendingChanges implements ChangeListener.Collector {
    /** The estimated size of a change's objects, apart from its key and value. */
    private static final int OVERHEAD_BYTES = 160;

    private static final class Collected {
        final List<KeyChange> changes = new ArrayList<>();
        long bytes;
    }

    private final ChangeFeed feed;
    private final List<FeedSubscription> subscriptions;
    private final Map<FeedSubscription, Collected> bySubscription = new HashMap<>();

    private int lastEditedDatabase;
    private @Nullable Bytes lastEdited;

    PendingChanges(ChangeFeed feed, List<FeedSubscription> subscriptions) {
        this.feed = feed;
        this.subscriptions = subscriptions;
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        if (entry.isString()) {
            add(database, ChangeKind.PUT, entry.key(), entry);
        } else {
            edited(database, entry.key());
        }
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        edited(database, key);
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        add(database, why == Removal.EXPIRED ? ChangeKind.EXPIRE : ChangeKind.DELETE, key, null);
    }

    @Override
    public void replaced(int database) {
        add(database, ChangeKind.RESET, null, null);
    }

    @Override
    public void commit(long logPosition) {
        if (!bySubscription.isEmpty()) {
            feed.publish(this, logPosition);
        }
    }

    void deliver(long batch, long logPosition) {
        bySubscription.forEach(
                (subscription, collected) ->
                        subscription.offer(
                                new ChangeBatch(
                                        batch, collected.changes, logPosition, collected.bytes)));
    }

    /** Records an edit of a collection. Consecutive edits of the same key count as one change. */
    private void edited(int database, Bytes key) {
        if (database != lastEditedDatabase || !key.equals(lastEdited)) {
            add(database, ChangeKind.PUT, key, null);
            lastEditedDatabase = database;
            lastEdited = copy(key);
        }
    }

    /** Reads a string only for a subscription that takes it, since a long one has to be joined. */
    private void add(int database, ChangeKind kind, @Nullable Bytes key, @Nullable Entry string) {
        lastEdited = null;
        for (FeedSubscription subscription : subscriptions) {
            if (subscription.wants(database, key)) {
                Collected collected =
                        bySubscription.computeIfAbsent(subscription, _ -> new Collected());
                collected.bytes += OVERHEAD_BYTES + length(key) + Entry.lengthOrZero(string);
                // A batch over the capacity will be dropped, so there is no point in copying more.
                if (collected.bytes <= subscription.capacityBytes()) {
                    collected.changes.add(new KeyChange(kind, copy(key), copyValue(string)));
                }
            }
        }
    }

    private static long length(@Nullable Bytes bytes) {
        return bytes == null ? 0 : bytes.length();
    }

    private static @Nullable Bytes copyValue(@Nullable Entry string) {
        return string == null ? null : Bytes.of(string.copyValue());
    }

    private static @Nullable Bytes copy(@Nullable Bytes bytes) {
        return bytes == null ? null : Bytes.of(bytes.toArray());
    }
}
