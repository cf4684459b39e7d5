package dev.olivine.storage.table;

import org.jspecify.annotations.Nullable;

/**
 * Rows in order: a B+tree that counts, and that can be frozen.
 *
 * <p>A row is a sort key, a number such as an entry's address, and in some trees an array, its
 * record. A {@link TreeProbe} gives the order. Branches know how many rows lie under each child, so
 * a range is a pair of ranks, and its size costs no more than finding it. Their bounds are always
 * copies of rows that are in the tree, so a bound never names an entry that has been freed.
 *
 * <p>A node of an earlier {@link CopyOnWriteToken} is copied before it is changed, so a root that
 * was handed out goes on showing that instant, and needs no lock to read.
 */
@SuppressWarnings("ReferenceEquality") // Tokens are compared by identity.
public final class CountedBTree {
    private static final int OBJECT_BYTES = 32;
    private static final int FIRST_CAPACITY = 2;
    private static final int MERGE_BELOW = BTreeNode.CAPACITY / 4;

    private CopyOnWriteToken token;
    private BTreeNode root;
    private int size;
    private long heapBytes;

    public CountedBTree(CopyOnWriteToken token, boolean withRecords) {
        this(token, new BTreeNode(token, true, withRecords, FIRST_CAPACITY));
    }

    private CountedBTree(CopyOnWriteToken token, BTreeNode root) {
        this.token = token;
        this.root = root;
        this.heapBytes = root.heapBytes();
    }

    /** Returns a tree that shares every node. Call {@link #switchToken} on this tree first. */
    public CountedBTree copyFor(CopyOnWriteToken other) {
        CountedBTree copy = new CountedBTree(other, root);
        copy.size = size;
        copy.heapBytes = heapBytes;
        return copy;
    }

    public void switchToken(CopyOnWriteToken next) {
        token = next;
    }

    /** Returns the root, which is valid until the next change. */
    public BTreeNode root() {
        return root;
    }

    /** Returns a root whose nodes never change. */
    public BTreeNode freeze() {
        switchToken(token.successor());
        return root;
    }

    public int size() {
        return size;
    }

    /** Returns the heap that it takes, without any records. */
    public long heapBytes() {
        return OBJECT_BYTES + heapBytes;
    }

    /** Adds a row, or puts it in place of the one at its place. */
    public void put(TreeProbe place, int number, byte @Nullable [] record) {
        root = owned(root);
        if (root.count == BTreeNode.CAPACITY) {
            root = root.parent(token);
            heapBytes += root.heapBytes();
        } else if (root.count == root.capacity()) {
            root = root.enlarged(token);
            heapBytes = root.heapBytes();
        }
        size += put(root, place, number, record);
        lowerRoot();
    }

    /** Removes a row that is here. */
    public void remove(TreeProbe place) {
        root = owned(root);
        remove(root, place);
        size--;
        lowerRoot();
    }

    /** Removes {@code count} rows from a rank on, one leaf at a time. */
    public void removeRange(int from, int count) {
        for (int remaining = size - count; size > remaining; lowerRoot()) {
            root = owned(root);
            size -= removeRun(root, from, size - remaining);
        }
    }

    private void lowerRoot() {
        while (!root.isLeaf() && root.count == 1) {
            heapBytes -= root.heapBytes();
            root = root.children[0];
        }
    }

    /** Puts a row under a node that is not full, and returns how many rows that added. */
    private int put(BTreeNode node, TreeProbe place, int number, byte @Nullable [] record) {
        if (node.isLeaf()) {
            int found = node.search(place);
            if (found < 0) {
                node.open(-found - 1);
            }
            node.setRow(found < 0 ? -found - 1 : found, place.sortKey(), number, record);
            return found < 0 ? 1 : 0;
        }
        int child = node.childFor(place);
        if (node.children[child].count == BTreeNode.CAPACITY) {
            split(node, child, place);
            child = node.childFor(place);
        }
        int grown = put(ownedChild(node, child), place, number, record);
        node.sizes[child] += grown;
        node.updateBound(child);
        return grown;
    }

    private void split(BTreeNode parent, int child, TreeProbe place) {
        BTreeNode left = ownedChild(parent, child);
        // Rows that come in order, as times and loaded sets do, would leave every node half empty.
        int kept = BTreeNode.CAPACITY / 2;
        if (child == parent.count - 1 && left.compare(left.count - 1, place) < 0) {
            kept = BTreeNode.CAPACITY - 2;
        } else if (child == 0 && left.compare(0, place) > 0) {
            kept = 2;
        }
        BTreeNode right = left.sibling(token);
        heapBytes += right.heapBytes();
        left.appendTo(right, kept);
        left.truncate(kept);
        parent.insertChild(child + 1, right);
        parent.sizes[child] = left.size();
    }

    private void remove(BTreeNode node, TreeProbe place) {
        if (node.isLeaf()) {
            node.remove(node.search(place), 1);
            return;
        }
        int child = node.childFor(place);
        remove(ownedChild(node, child), place);
        shrink(node, child, 1);
    }

    /** Removes rows from a rank on, but only from its leaf, and returns how many. */
    private int removeRun(BTreeNode node, int rank, int most) {
        if (node.isLeaf()) {
            int count = Math.min(most, node.count - rank);
            node.remove(rank, count);
            return count;
        }
        int child = 0;
        int rest = rank;
        while (rest >= node.sizes[child]) {
            rest -= node.sizes[child++];
        }
        int count = removeRun(ownedChild(node, child), rest, most);
        shrink(node, child, count);
        return count;
    }

    private void shrink(BTreeNode node, int child, int removed) {
        node.sizes[child] -= removed;
        if (node.sizes[child] == 0) {
            removeChild(node, child);
            return;
        }
        node.updateBound(child);
        if (node.children[child].count < MERGE_BELOW && node.count > 1) {
            mergeIfTheyFit(node, Math.max(child - 1, 0));
        }
    }

    private void mergeIfTheyFit(BTreeNode parent, int first) {
        BTreeNode right = parent.children[first + 1];
        if (parent.children[first].count + right.count < BTreeNode.CAPACITY) {
            right.appendTo(ownedChild(parent, first), 0);
            parent.sizes[first] += parent.sizes[first + 1];
            removeChild(parent, first + 1);
        }
    }

    private void removeChild(BTreeNode parent, int child) {
        heapBytes -= parent.children[child].heapBytes();
        parent.remove(child, 1);
    }

    private BTreeNode ownedChild(BTreeNode parent, int child) {
        if (parent.children[child].token != token) {
            parent.children[child] = owned(parent.children[child]);
        }
        return parent.children[child];
    }

    private BTreeNode owned(BTreeNode node) {
        if (node.token == token) {
            return node;
        }
        BTreeNode copy = node.sibling(token);
        node.appendTo(copy, 0);
        token.discardedBytes += node.heapBytes();
        return copy;
    }
}
