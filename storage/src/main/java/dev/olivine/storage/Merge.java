package dev.olivine.storage;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

/** The live entries of several shards' trees that lie in a range, as one ordered sequence. */
final class Merge implements Iterator<Entry> {
    private static final Comparator<Walk> ASCENDING =
            (a, b) -> Packed.compareKey(a.current(), Packed.key(b.current()));

    private final Queue<Walk> walks;
    private final Predicate<byte[]> isDue;
    private final ValueSupplier values;

    Merge(
            List<Node> roots,
            KeyRange range,
            boolean descending,
            Predicate<byte[]> isDue,
            ValueSupplier values) {
        this.walks = new PriorityQueue<>(descending ? ASCENDING.reversed() : ASCENDING);
        this.isDue = isDue;
        this.values = values;
        roots.forEach(root -> offer(Walk.of(root, range, descending)));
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
        Walk walk = walks.remove();
        byte[] packed = walk.current();
        walk.advance();
        offer(walk);
        return packed;
    }

    private void offer(Walk walk) {
        if (walk.remaining() > 0) {
            walks.add(walk);
        }
    }
}
