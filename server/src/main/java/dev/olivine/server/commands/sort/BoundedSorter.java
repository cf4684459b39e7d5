package dev.olivine.server.commands.sort;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * A stable sort that keeps only the first items, and holds about twice their number at most.
 *
 * <p>Each item has a number that gives its rough place. The numbers are sorted as primitives, with
 * the item's index in their lowest bits, and the comparator settles only what they leave tied.
 */
public final class BoundedSorter<T extends BoundedSorter.SortItem> {
    /** Something to sort. */
    public interface SortItem {
        /** Returns a number that is never higher for an item that comes earlier. */
        long sortKey();
    }

    private static final int MIN_BATCH = 24;

    private final Comparator<? super T> order;
    private final int limit;
    private List<T> items = new ArrayList<>();

    /** An item with a higher key comes after {@link #limit} others. */
    private long cutoff = Long.MAX_VALUE;

    public BoundedSorter(Comparator<? super T> order, int limit) {
        this.order = order;
        this.limit = limit;
    }

    /** Returns a sort key for a number. Minus zero comes before zero. */
    public static long keyOf(double number) {
        long bits = Double.doubleToRawLongBits(number);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** Returns the most items that are held at once. */
    public long capacity() {
        return Math.max(2L * limit, MIN_BATCH);
    }

    /** Returns false if no item with this key, or a higher one, can be among the first. */
    public boolean mayKeep(long sortKey) {
        return sortKey <= cutoff;
    }

    public void add(T item) {
        if (mayKeep(item.sortKey())) {
            items.add(item);
            if (items.size() == capacity()) {
                sort();
            }
        }
    }

    /** Returns the first items, in order. */
    public List<T> sort() {
        long indexBits = Integer.highestOneBit(items.size()) * 2L - 1;
        long[] keys = new long[items.size()];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = (items.get(i).sortKey() & ~indexBits) | i;
        }
        Arrays.sort(keys);
        List<T> sorted = new ArrayList<>(keys.length);
        while (sorted.size() < Math.min(limit, keys.length)) {
            int from = sorted.size();
            int to = from;
            for (; to < keys.length && ((keys[to] ^ keys[from]) & ~indexBits) == 0; to++) {
                sorted.add(items.get((int) (keys[to] & indexBits)));
            }
            if (to - from > 1) {
                sorted.subList(from, to).sort(order);
            }
        }
        if (sorted.size() >= limit && limit > 0) {
            sorted.subList(limit, sorted.size()).clear();
            cutoff = sorted.getLast().sortKey();
        }
        items = sorted;
        return sorted;
    }
}
