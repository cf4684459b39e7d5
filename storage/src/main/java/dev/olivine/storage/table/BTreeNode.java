package dev.olivine.storage.table;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A node of a {@link CountedBTree}, with the searches over its subtree. A leaf's rows are the
 * tree's own. Row {@code i} of a branch is a copy of the first row under child {@code i}.
 */
public final class BTreeNode {
    /** The rows that a node has room for. A leaf that is the whole tree starts smaller. */
    static final int CAPACITY = 64;

    private static final BTreeNode[] NO_CHILDREN = {};
    private static final int[] NO_SIZES = {};
    private static final byte[][] NO_RECORDS = {};

    final CopyOnWriteToken token;
    final BTreeNode[] children;

    /** The number of rows under each child. */
    final int[] sizes;

    int count;

    private final long[] sortKeys;
    private final int[] numbers;
    private final byte[][] records;

    BTreeNode(CopyOnWriteToken token, boolean leaf, boolean withRecords, int capacity) {
        this.sortKeys = new long[capacity];
        this.numbers = new int[capacity];
        this.token = token;
        this.records = withRecords ? new byte[capacity][] : NO_RECORDS;
        this.children = leaf ? NO_CHILDREN : new BTreeNode[capacity];
        this.sizes = leaf ? NO_SIZES : new int[capacity];
    }

    public long sortKey(int index) {
        return sortKeys[index];
    }

    public int number(int index) {
        return numbers[index];
    }

    public byte[] record(int index) {
        return records[index];
    }

    public int size() {
        return isLeaf() ? count : sizeBefore(count);
    }

    /** Returns the number of rows that come before a place. */
    public int rank(TreeProbe place) {
        if (isLeaf()) {
            int found = search(place);
            return found >= 0 ? found : -found - 1;
        }
        int child = childFor(place);
        return sizeBefore(child) + children[child].rank(place);
    }

    /**
     * Like {@link #rank}, but by a comparison alone, which must agree with the order of the rows.
     */
    public int rankBy(TreeProbe.Ties comparison) {
        int before = 0;
        for (int end = count; before < end; ) {
            int middle = (before + end) >>> 1;
            if (comparison.compare(this, middle) < 0) {
                before = middle + 1;
            } else {
                end = middle;
            }
        }
        return isLeaf() || before == 0
                ? before
                : sizeBefore(before - 1) + children[before - 1].rankBy(comparison);
    }

    /** Returns the leaf that has, or would have, the row at a place. */
    public BTreeNode leafFor(TreeProbe place) {
        BTreeNode node = this;
        while (!node.isLeaf()) {
            node = node.children[node.childFor(place)];
        }
        return node;
    }

    /** Searches a leaf. Returns the row's index, or {@code -1 - index} of where it would go. */
    public int search(TreeProbe place) {
        return search(0, place);
    }

    boolean isLeaf() {
        return children.length == 0;
    }

    /** Returns an empty node like this one. */
    BTreeNode sibling(CopyOnWriteToken owner) {
        return new BTreeNode(owner, isLeaf(), hasRecords(), capacity());
    }

    int capacity() {
        return sortKeys.length;
    }

    /** Returns a copy of this leaf with twice the room. */
    BTreeNode enlarged(CopyOnWriteToken owner) {
        BTreeNode copy = new BTreeNode(owner, true, hasRecords(), 2 * capacity());
        appendTo(copy, 0);
        return copy;
    }

    /** Returns a branch whose only child is this node. */
    BTreeNode parent(CopyOnWriteToken owner) {
        BTreeNode parent = new BTreeNode(owner, false, hasRecords(), CAPACITY);
        parent.insertChild(0, this);
        return parent;
    }

    int heapBytes() {
        int columns = 3 + (hasRecords() ? 1 : 0) + (isLeaf() ? 0 : 2);
        return 24 + columns * (16 + Integer.BYTES * capacity());
    }

    /** Returns the index of the child of this branch that covers a place. */
    int childFor(TreeProbe place) {
        int found = search(1, place);
        return found >= 0 ? found : -found - 2;
    }

    /** Below zero if a row comes before a place, and zero if it is at it. */
    int compare(int index, TreeProbe place) {
        long sortKey = sortKeys[index];
        if (sortKey == place.sortKey()) {
            return place.ties().compare(this, index);
        }
        return sortKey < place.sortKey() ? -1 : 1;
    }

    @SuppressWarnings({"NullAway", "ReferenceEquality"}) // A tree with records is given one.
    void setRow(int index, long sortKey, int number, byte @Nullable [] record) {
        sortKeys[index] = sortKey;
        numbers[index] = number;
        if (hasRecords() && records[index] != record) {
            records[index] = record;
        }
    }

    /** Copies a child's first row to this branch, after it may have changed. */
    void updateBound(int index) {
        BTreeNode child = children[index];
        setRow(index, child.sortKeys[0], child.numbers[0], hasRecords() ? child.records[0] : null);
    }

    void insertChild(int index, BTreeNode child) {
        open(index);
        children[index] = child;
        sizes[index] = child.size();
        updateBound(index);
    }

    /** Makes room at an index. */
    void open(int index) {
        copy(index, this, index + 1, count - index);
        count++;
    }

    void remove(int index, int length) {
        copy(index + length, this, index, count - index - length);
        truncate(count - length);
    }

    /** Adds the rows from an index on to the end of another node. */
    void appendTo(BTreeNode target, int from) {
        copy(from, target, target.count, count - from);
        target.count += count - from;
    }

    @SuppressWarnings("NullAway") // Nothing past the count is read.
    void truncate(int newCount) {
        if (hasRecords()) {
            Arrays.fill(records, newCount, count, null);
        }
        if (!isLeaf()) {
            Arrays.fill(children, newCount, count, null);
        }
        count = newCount;
    }

    private boolean hasRecords() {
        return records.length > 0;
    }

    private void copy(int from, BTreeNode target, int to, int length) {
        System.arraycopy(sortKeys, from, target.sortKeys, to, length);
        System.arraycopy(numbers, from, target.numbers, to, length);
        if (hasRecords()) {
            System.arraycopy(records, from, target.records, to, length);
        }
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

    private int search(int first, TreeProbe place) {
        // Times, and the rows of a result or a load, come in order. Queues change at their ends.
        if (count > first && sortKeys[count - 1] < place.sortKey()) {
            return -count - 1;
        } else if (count > first && sortKeys[first] > place.sortKey()) {
            return -first - 1;
        }
        // Counting reads every cache line at once and has no branch to mispredict, unlike halving.
        long wanted = place.sortKey();
        int low = first;
        for (int i = first + 7; i < count; i += 8) {
            low += sortKeys[i] < wanted ? 8 : 0;
        }
        for (int i = low, end = Math.min(low + 7, count); i < end; i++) {
            low += sortKeys[i] < wanted ? 1 : 0;
        }
        if (low == count || sortKeys[low] != wanted) {
            return -low - 1;
        }
        int high = low + 1 < count && sortKeys[low + 1] == wanted ? count - 1 : low;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = compare(middle, place);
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
