package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;

import java.util.function.IntFunction;

/** A walk, up or down, over the rows of one {@link CountedBTree} that lie in a range. */
public final class BTreeCursor {
    private final BTreeNode root;
    private final int step;
    private int remaining;
    private int rank;
    private BTreeNode leaf;
    private int index;

    /** Walks a tree of addresses that is in the order of its entries' keys. */
    public static BTreeCursor of(
            BTreeNode root, IntFunction<PackedEntry> entries, KeyRange range, boolean descending) {
        Bytes until = range.until();
        int end = until == null ? root.size() : root.rank(TreeProbe.ofKey(until, entries));
        return new BTreeCursor(
                root, root.rank(TreeProbe.ofKey(range.from(), entries)), end, descending);
    }

    /** Takes the ranks of the lowest row, and of the one after the highest. */
    public BTreeCursor(BTreeNode root, int first, int end, boolean descending) {
        this.root = root;
        this.step = descending ? -1 : 1;
        this.remaining = Math.max(end - first, 0);
        this.rank = descending ? end - 1 : first;
        this.leaf = root;
        if (remaining > 0) {
            findLeaf();
        }
    }

    /** Returns how many rows are left, counting the current one. */
    public int remaining() {
        return remaining;
    }

    public long sortKey() {
        return leaf.sortKey(index);
    }

    public int number() {
        return leaf.number(index);
    }

    public byte[] record() {
        return leaf.record(index);
    }

    public void advance() {
        rank += step;
        index += step;
        if (--remaining > 0 && (index < 0 || index == leaf.count)) {
            findLeaf();
        }
    }

    /**
     * Descends from the root. Leaves have no links to their neighbours, because copying a leaf
     * would then have to copy those too.
     */
    private void findLeaf() {
        leaf = root;
        index = rank;
        while (!leaf.isLeaf()) {
            int child = 0;
            while (index >= leaf.sizes[child]) {
                index -= leaf.sizes[child++];
            }
            leaf = leaf.children[child];
        }
    }
}
