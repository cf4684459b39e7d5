package dev.olivine.search.index;

import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.util.function.Consumer;

/** Lets a query or the background thread at the keys, for a moment at a time. */
public interface ShardAccess {
    /** Runs a short step with every shard locked. */
    void withEveryShard(Consumer<LockedKeyspace> step);

    /**
     * Returns access through locks of its own. A key that has expired is hidden, and left to
     * others.
     */
    static ShardAccess locking(Keyspace keyspace, boolean waitsForBusyScript) {
        LockedKeyspace locked =
                new LockedKeyspace(keyspace, (database, key) -> {}, ValueSupplier.NONE);
        locked.useExpiry(ExpiryMode.HIDE);
        locked.waitForBusyScript(waitsForBusyScript);
        return step -> {
            locked.lock(Keyspace.ALL_SHARDS);
            try {
                step.accept(locked);
            } finally {
                locked.unlock();
            }
        };
    }
}
