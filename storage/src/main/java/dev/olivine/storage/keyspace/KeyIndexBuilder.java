package dev.olivine.storage.keyspace;

import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.OrderedKeyIndex;

/**
 * Builds the {@link OrderedKeyIndex} of every table, the first time that a range of keys is wanted.
 */
final class KeyIndexBuilder {
    private KeyIndexBuilder() {}

    /** Locks one shard at a time, and leaves it as soon as another thread waits for it. */
    static void buildYielding(Keyspace keyspace) {
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        long unfinished = keyspace.indexed ? 0 : Keyspace.ALL_SHARDS;
        for (int shard = 0; unfinished != 0; shard = (shard + 1) % Keyspace.SHARDS) {
            if ((unfinished & (1L << shard)) != 0) {
                locked.lock(1L << shard);
                try {
                    if (build(locked, locked.shard(shard), true)) {
                        unfinished &= ~(1L << shard);
                    }
                } finally {
                    locked.unlock();
                }
            }
        }
        keyspace.indexed = true;
    }

    /** Builds whatever is missing without a pause. Every shard must be locked. */
    static void complete(LockedKeyspace locked) {
        if (!locked.keyspace.indexed) {
            for (Shard shard : locked.allShards()) {
                build(locked, shard, false);
            }
            locked.keyspace.indexed = true;
        }
    }

    /** Continues with one shard, and returns whether it is finished. */
    private static boolean build(LockedKeyspace locked, Shard shard, boolean yields) {
        shard.indexed = true;
        for (int index = 0; index < locked.keyspace.databases(); index++) {
            KeyTable table = shard.table(index);
            for (boolean built = false; table != null && !built; ) {
                built = table.order().buildStep(table.directory);
                locked.memory.recount(table);
                if (!built && yields && shard.hasQueuedThreads()) {
                    return false;
                }
            }
        }
        return true;
    }
}
