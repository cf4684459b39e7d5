package dev.olivine.storage.keyspace;

import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.table.TableSegment;

import java.util.HashSet;
import java.util.Set;

/** The keys that one client has given to WATCH, and whether any has changed since. */
public final class WatchedKeys {
    Set<DatabaseKey> addresses = new HashSet<>();
    long shardSet;

    /** A key counts as changed once its deadline passes, whether or not it is removed yet. */
    long earliestDeadline = TableSegment.NEVER;

    volatile boolean changed;

    /** Returns the shards that a unit must lock to check or clear this watch. */
    public long shardSet() {
        return shardSet;
    }

    public int size() {
        return addresses.size();
    }

    /**
     * Returns whether a watched key has changed or expired. The {@link #shardSet} must be locked.
     */
    public boolean hasChanged(LockedKeyspace locked) {
        return changed
                || (earliestDeadline != TableSegment.NEVER
                        && earliestDeadline < locked.dueBefore());
    }

    /** Stops watching every key. The {@link #shardSet} must be locked. */
    public void clear(LockedKeyspace locked) {
        if (addresses.isEmpty()) {
            return;
        }
        addresses.forEach(address -> locked.shard(address.key()).unwatch(address, this));
        addresses = new HashSet<>(); // Clearing the set would keep its large table.
        shardSet = 0;
        earliestDeadline = TableSegment.NEVER;
        changed = false;
    }

    void markChanged() {
        changed = true;
    }
}
