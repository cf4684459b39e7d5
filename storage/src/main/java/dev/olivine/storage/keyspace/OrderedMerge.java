package dev.olivine.storage.keyspace;

import dev.olivine.storage.KeyRange;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.Entry;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

/** The live entries of several shards' trees that lie in a range, as one ordered sequence. */
final class OrderedMerge implements Iterator<Entry> {
    private static final Comparator<BTreeCursor> ASCENDING =
            (a, b) -> EntryLayout.compareKey(a.current(), EntryLayout.key(b.current()));

    private final Queue<BTreeCursor> walks;
    private final Predicate<byte[]> isDue;
    private final ValueSupplier values;

    OrderedMerge(
            List<BTreeNode> roots,
            KeyRange range,
            boolean descending,
            Predicate<byte[]> isDue,
            ValueSupplier values) {
        this.walks = new PriorityQueue<>(descending ? ASCENDING.reversed() : ASCENDING);
        this.isDue = isDue;
        this.values = values;
        roots.forEach(root -> offer(BTreeCursor.of(root, range, descending)));
    }

    @Override
    public boolean hasNext() {
        while (!walks.isEmpty() && isDue.test(walks.element().current())) {
            take();
        }
        return !walks.isEmpty();
    }

    @Override
    public Entry next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return new Entry(take(), values);
    }

    private byte[] take() {
        BTreeCursor walk = walks.remove();
        byte[] packed = walk.current();
        walk.advance();
        offer(walk);
        return packed;
    }

    private void offer(BTreeCursor walk) {
        if (walk.remaining() > 0) {
            walks.add(walk);
        }
    }
}
