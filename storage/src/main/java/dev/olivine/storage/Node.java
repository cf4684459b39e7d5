package dev.olivine.storage;

import dev.olivine.storage.Ordering.Probe;

import java.util.Arrays;

/**
 * A node of a {@link Tree}, and the questions that the subtree below it can answer.
 *
 * <p>A leaf's items are entries. A branch's items are bounds: no key under child {@code i} is below
 * item {@code i}, and every key under an earlier child is. Its first item is never compared.
 */
final class Node {
    static final int CAPACITY = 64;

    static final int HEAP_BYTES = 48 + 4 * CAPACITY;

    private static final Node[] NO_CHILDREN = {};
    private static final int[] NO_SIZES = {};

    final Owner owner;

    final byte[][] items;
    final Node[] children;

    /** The number of entries under each child. */
    final int[] sizes;

    int count;

    Node(Owner owner, boolean leaf) {
        this.owner = owner;
        this.items = new byte[CAPACITY][];
        this.children = leaf ? NO_CHILDREN : new Node[CAPACITY];
        this.sizes = leaf ? NO_SIZES : new int[CAPACITY];
    }

    boolean isLeaf() {
        return children.length == 0;
    }

    int size() {
        return isLeaf() ? count : sizeBefore(count);
    }

    /** In a leaf: the index of a key, or else {@code -1 - index} of where it would go. */
    int search(Probe key) {
        return search(0, key);
    }

    /** In a branch: the index of the child that covers a key. */
    int childFor(Probe key) {
        int found = search(1, key);
        return found >= 0 ? found : -found - 2;
    }

    /** The number of entries whose keys are below this one. */
    int rank(Probe key) {
        if (isLeaf()) {
            int found = search(key);
            return found >= 0 ? found : -found - 1;
        }
        int child = childFor(key);
        return sizeBefore(child) + children[child].rank(key);
    }

    /** Whether this very array is one of the entries, which must be in key order. */
    @SuppressWarnings("ReferenceEquality")
    boolean holds(byte[] packed) {
        Probe key = Ordering.BY_KEY.probeFor(packed);
        Node node = this;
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
    void appendTo(Node target, int from) {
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

    private void copy(int from, Node target, int to, int length) {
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
