package dev.olivine.storage.table;

import dev.olivine.storage.table.EntryComparator.Probe;

import java.util.Arrays;

/**
 * A node of a {@link CountedBTree}, with the searches over its subtree.
 *
 * <p>A leaf's items are entries. A branch's items are bounds: no key under child {@code i} is below
 * item {@code i}, and every key under an earlier child is. A branch's first item is never compared.
 */
public final class BTreeNode {
    static final int CAPACITY = 64;

    public static final int HEAP_BYTES = 48 + 4 * CAPACITY;

    private static final BTreeNode[] NO_CHILDREN = {};
    private static final int[] NO_SIZES = {};

    final CopyOnWriteToken token;

    public final byte[][] items;
    public final BTreeNode[] children;

    /** The number of entries under each child. */
    final int[] sizes;

    int count;

    BTreeNode(CopyOnWriteToken token, boolean leaf) {
        this.token = token;
        this.items = new byte[CAPACITY][];
        this.children = leaf ? NO_CHILDREN : new BTreeNode[CAPACITY];
        this.sizes = leaf ? NO_SIZES : new int[CAPACITY];
    }

    public boolean isLeaf() {
        return children.length == 0;
    }

    public int size() {
        return isLeaf() ? count : sizeBefore(count);
    }

    /** Searches a leaf. Returns the key's index, or {@code -1 - index} of where it would go. */
    public int search(Probe key) {
        return search(0, key);
    }

    /** Returns the index of the child of this branch that covers a key. */
    public int childFor(Probe key) {
        int found = search(1, key);
        return found >= 0 ? found : -found - 2;
    }

    /** Returns the number of entries whose keys are below this one. */
    public int rank(Probe key) {
        if (isLeaf()) {
            int found = search(key);
            return found >= 0 ? found : -found - 1;
        }
        int child = childFor(key);
        return sizeBefore(child) + children[child].rank(key);
    }

    /** Returns whether this very array is one of the entries, which must be in key order. */
    @SuppressWarnings("ReferenceEquality")
    public boolean holds(byte[] packed) {
        Probe key = EntryComparator.BY_KEY.probeFor(packed);
        BTreeNode node = this;
        while (!node.isLeaf()) {
            node = node.children[node.childFor(key)];
        }
        int found = node.search(key);
        return found >= 0 && node.items[found] == packed;
    }

    /** Makes room at an index. */
    void open(int index) {
        copy(index, this, index + 1, count - index);
        count++;
    }

    void remove(int index) {
        remove(index, 1);
    }

    void remove(int index, int length) {
        copy(index + length, this, index, count - index - length);
        truncate(count - length);
    }

    /** Adds the items from an index on to the end of another node. */
    void appendTo(BTreeNode target, int from) {
        copy(from, target, target.count, count - from);
        target.count += count - from;
    }

    @SuppressWarnings("NullAway") // Nothing past the count is read.
    void truncate(int newCount) {
        Arrays.fill(items, newCount, count, null);
        if (!isLeaf()) {
            Arrays.fill(children, newCount, count, null);
        }
        count = newCount;
    }

    private void copy(int from, BTreeNode target, int to, int length) {
        System.arraycopy(items, from, target.items, to, length);
        if (!isLeaf()) {
            System.arraycopy(children, from, target.children, to, length);
            System.arraycopy(sizes, from, target.sizes, to, length);
        }
    }

    private int sizeBefore(int child) {
        int size = 0;
        for (int i = 0; i < child; i++) {
            size += sizes[i];
        }
        return size;
    }

    private int search(int first, Probe key) {
        int low = first;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = key.compare(items[middle]);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }
}
