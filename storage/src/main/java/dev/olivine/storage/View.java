package dev.olivine.storage;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * One database as it was at one instant, in key order, while writers go on.
 *
 * <p>Taking one costs the same for any number of keys, and reading it takes no lock. It keeps what
 * is overwritten or deleted meanwhile in memory, which {@link Keyspace#pinnedBytes} counts.
 */
public final class View implements AutoCloseable {
    private record Part(Shard shard, Order.Frozen order) {}

    private final List<Part> parts = new ArrayList<>();
    private final Keyspace keyspace;
    private final long dueBefore;
    private final ValueSupplier values;

    View(Unit unit, int database, ValueSupplier values) {
        this.dueBefore = unit.dueBefore();
        this.values = values;
        this.keyspace = unit.keyspace;
        keyspace.openViews.incrementAndGet();
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(database);
            if (table != null) {
                Order order = table.order();
                parts.add(
                        new Part(
                                shard, order.freeze(table.heapBytes(), unit.keyspace.pinnedBytes)));
            }
        }
    }

    /** The entries in a range that were alive at the instant. They are good until the close. */
    public Iterator<Entry> entries(KeyRange range, boolean descending) {
        List<Node> roots = parts.stream().map(part -> part.order().root).toList();
        return new Merge(
                roots, range, descending, packed -> Packed.endsBefore(packed, dueBefore), values);
    }

    /** Call it once, with no shard locked. */
    @Override
    public void close() {
        for (Part part : parts) {
            keyspace.monopoly.lock(part.shard(), false);
            try {
                part.order().release();
            } finally {
                part.shard().lock.unlock();
            }
        }
        parts.clear();
        keyspace.openViews.decrementAndGet();
    }
}
