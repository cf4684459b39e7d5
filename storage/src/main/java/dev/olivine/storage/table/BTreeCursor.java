package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;

/** A walk, up or down, over the entries of one {@link CountedBTree} that lie in a range. */
public final class BTreeCursor {
    private final BTreeNode root;
    private final int step;
    private int remaining;
    private int rank;
    private BTreeNode leaf;
    private int index;

    public static BTreeCursor of(BTreeNode root, KeyRange range, boolean descending) {
        Bytes until = range.until();
        int end = until == null ? root.size() : root.rank(EntryComparator.keyProbe(until));
        return new BTreeCursor(
                root, root.rank(EntryComparator.keyProbe(range.from())), end, descending);
    }

    /** Takes the ranks of the lowest entry, and of the one after the highest. */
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

    /** Returns how many entries are left, counting the current one. */
    public int remaining() {
        return remaining;
    }

    public byte[] current() {
        return leaf.items[index];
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
