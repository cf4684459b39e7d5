package dev.olivine.storage.keyspace;

import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.OrderedKeyIndex;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.OrderedMerge;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * One database as it was at one instant, in key order, while writers go on.
 *
 * <p>Taking one costs a reference for each slab and each large value, and reading it takes no lock.
 * It keeps what is overwritten or deleted meanwhile in memory, which {@link Keyspace#pinnedBytes}
 * counts.
 */
public final class OrderedSnapshot implements AutoCloseable {
    private record FrozenTable(
            Shard shard, OrderedKeyIndex.Frozen order, OrderedMerge.TableOrder source) {}

    private final List<FrozenTable> parts = new ArrayList<>();
    private final Keyspace keyspace;
    private final long dueBefore;
    private final ValueSupplier values;

    OrderedSnapshot(LockedKeyspace locked, int database, ValueSupplier values) {
        this.dueBefore = locked.dueBefore();
        this.values = values;
        this.keyspace = locked.keyspace;
        keyspace.openOrderedSnapshots.incrementAndGet();
        for (Shard shard : locked.allShards()) {
            KeyTable table = shard.table(database);
            if (table != null) {
                OrderedKeyIndex.Frozen order = table.order().freeze(keyspace.pinnedBytes);
                parts.add(
                        new FrozenTable(
                                shard,
                                order,
                                new OrderedMerge.TableOrder(
                                        order.root, order.entries, table.largeValues().strings())));
            }
        }
    }

    /**
     * Returns the entries in a range that were alive at the instant. They are valid until the
     * close.
     */
    public Iterator<Entry> entries(KeyRange range, boolean descending) {
        return new OrderedMerge(
                parts.stream().map(FrozenTable::source).toList(),
                range,
                descending,
                entry -> entry.packed().endsBefore(dueBefore),
                values);
    }

    /** Releases the old entries. Call it once, with no shard locked. */
    @Override
    public void close() {
        for (FrozenTable part : parts) {
            long shardSet = keyspace.shardSetOf(part.shard());
            keyspace.busyScriptGate.lock(shardSet, false);
            try {
                part.order().release();
            } finally {
                keyspace.locks.unlock(shardSet);
            }
        }
        parts.clear();
        keyspace.openOrderedSnapshots.decrementAndGet();
    }
}
