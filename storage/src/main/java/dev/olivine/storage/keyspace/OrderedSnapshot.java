package dev.olivine.storage.keyspace;

import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.OrderedKeyIndex;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * One database as it was at one instant, in key order, while writers go on.
 *
 * <p>Taking one costs the same for any number of keys, and reading it takes no lock. It keeps what
 * is overwritten or deleted meanwhile in memory, which {@link Keyspace#pinnedBytes} counts.
 */
public final class OrderedSnapshot implements AutoCloseable {
    private record Part(Shard shard, OrderedKeyIndex.Frozen order) {}

    private final List<Part> parts = new ArrayList<>();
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
                OrderedKeyIndex order = table.order();
                parts.add(
                        new Part(
                                shard,
                                order.freeze(table.heapBytes(), locked.keyspace.pinnedBytes)));
            }
        }
    }

    /**
     * Returns the entries in a range that were alive at the instant. They are valid until the
     * close.
     */
    public Iterator<Entry> entries(KeyRange range, boolean descending) {
        List<BTreeNode> roots = parts.stream().map(part -> part.order().root).toList();
        return new OrderedMerge(
                roots,
                range,
                descending,
                packed -> EntryLayout.endsBefore(packed, dueBefore),
                values);
    }

    /** Releases the old entries. Call it once, with no shard locked. */
    @Override
    public void close() {
        for (Part part : parts) {
            keyspace.busyScriptGate.lock(part.shard(), false);
            try {
                part.order().release();
            } finally {
                part.shard().lock.unlock();
            }
        }
        parts.clear();
        keyspace.openOrderedSnapshots.decrementAndGet();
    }
}
