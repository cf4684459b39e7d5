package dev.olivine.storage;

/** A walk, up or down, over the entries of one {@link Tree} that lie in a range. */
final class Walk {
    private final Node root;
    private final int step;
    private int remaining;
    private int rank;
    private Node leaf;
    private int index;

    static Walk of(Node root, KeyRange range, boolean descending) {
        Bytes until = range.until();
        int end = until == null ? root.size() : root.rank(Ordering.keyProbe(until));
        return new Walk(root, root.rank(Ordering.keyProbe(range.from())), end, descending);
    }

    /** Takes the ranks of the lowest entry, and of the one after the highest. */
    Walk(Node root, int first, int end, boolean descending) {
        this.root = root;
        this.step = descending ? -1 : 1;
        this.remaining = Math.max(end - first, 0);
        this.rank = descending ? end - 1 : first;
        this.leaf = root;
        if (remaining > 0) {
            findLeaf();
        }
    }

    /** How many entries are left, with the current one. */
    int remaining() {
        return remaining;
    }

    byte[] current() {
        return leaf.items[index];
    }

    void advance() {
        rank += step;
        index += step;
        if (--remaining > 0 && (index < 0 || index == leaf.count)) {
            findLeaf();
        }
    }

    /** Leaves have no links to their neighbours, which copying one would have to follow. */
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
