package dev.olivine.storage.value;

import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.PackedEntry;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** The live entries of several tables that lie in a range, as one ordered sequence. */
public final class OrderedMerge implements Iterator<Entry> {
    /** One table's order, with the ways to its entries and to their large values. */
    public record TableOrder(
            BTreeNode root,
            IntFunction<PackedEntry> entries,
            Function<PackedEntry, @Nullable LargeValue> bodies) {}

    private record Walk(TableOrder source, BTreeCursor cursor) {
        PackedEntry current() {
            return source.entries().apply(cursor.number());
        }
    }

    private final Queue<Walk> walks;
    private final Predicate<Entry> isGone;
    private final ValueSupplier values;
    private @Nullable Entry next;

    public OrderedMerge(
            List<TableOrder> sources,
            KeyRange range,
            boolean descending,
            Predicate<Entry> isGone,
            ValueSupplier values) {
        this.walks =
                new PriorityQueue<>(descending ? (a, b) -> compare(b, a) : OrderedMerge::compare);
        this.isGone = isGone;
        this.values = values;
        for (TableOrder source : sources) {
            offer(
                    new Walk(
                            source,
                            BTreeCursor.of(source.root(), source.entries(), range, descending)));
        }
    }

    @Override
    public boolean hasNext() {
        while (next == null && !walks.isEmpty()) {
            Walk walk = walks.remove();
            PackedEntry packed = walk.current();
            Entry entry = new Entry(packed, walk.source().bodies().apply(packed), values);
            walk.cursor().advance();
            offer(walk);
            next = isGone.test(entry) ? null : entry;
        }
        return next != null;
    }

    @Override
    public Entry next() {
        Entry entry = hasNext() ? next : null;
        if (entry == null) {
            throw new NoSuchElementException();
        }
        next = null;
        return entry;
    }

    private void offer(Walk walk) {
        if (walk.cursor().remaining() > 0) {
            walks.add(walk);
        }
    }

    private static int compare(Walk a, Walk b) {
        int order = Long.compare(a.cursor().sortKey(), b.cursor().sortKey());
        return order != 0 ? order : a.current().compareKey(b.current().key());
    }
}
