package dev.olivine.storage.change;

import org.jspecify.annotations.Nullable;

/**
 * Hears of every change to a {@code Keyspace}, whoever makes it: a client, expiry, eviction, a
 * primary's stream, a Raft log, or the load of a snapshot or a log. Register it with {@code *
 * Keyspace.addChangeListener}.
 *
 * <p>A change is shown while it is made, because the entry is valid only then. But the unit may yet
 * be rolled back. So the listener gives each unit a {@link Collector}, which copies what it needs
 * and acts on it only in {@link Collector#commit}. The collector of a unit that is rolled back is
 * dropped with no further call.
 *
 * <p>All calls come on the unit's thread with its shards locked. Units on different shards call at
 * the same time, and the commits for one key come in the order of its changes. A listener must not
 * block, throw or lock a shard.
 */
public interface ChangeListener {
    /** Collects the changes of one unit. */
    interface Collector extends ChangeObserver {
        /**
         * Says that the changes so far, if there were any, stand. Nothing follows this call.
         *
         * @param logPosition what must be in the log before a client may learn of the changes. If
         *     the log loses it, the listener then hears the keyspace being cleared and loaded
         *     again.
         */
        void commit(long logPosition);
    }

    /**
     * Returns the collector for a unit that has just locked its shards, or null to hear nothing of
     * it.
     *
     * @param loading whether the unit restores what a snapshot or a log holds. With values on disk,
     *     the long strings that it stores are not in memory; see {@code Entry.coldLocation}.
     */
    @Nullable Collector beginUnit(boolean loading);
}
