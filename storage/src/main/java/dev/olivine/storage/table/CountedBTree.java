package dev.olivine.storage.table;

import dev.olivine.storage.table.EntryComparator.Probe;

/**
 * Entries in order: a B+tree that counts, and that can be frozen.
 *
 * <p>Leaves point at the arrays that a hash table holds, so the tree adds about eight bytes to
 * each. Branches know how many entries lie under each child, so a range is a pair of ranks, and its
 * size costs no more than finding it.
 *
 * <p>A node of an earlier {@link CopyOnWriteToken} is copied before it is changed, so a root that
 * was handed out goes on showing that instant, and needs no lock to read.
 */
@SuppressWarnings("ReferenceEquality") // Tokens are compared by identity.
public final class CountedBTree {
    private static final int BYTES_PER_ENTRY = 8;
    private static final int MERGE_BELOW = BTreeNode.CAPACITY / 4;

    private final EntryComparator ordering;
    private CopyOnWriteToken token;
    private BTreeNode root;
    private int size;

    public CountedBTree(EntryComparator ordering, CopyOnWriteToken token) {
        this.ordering = ordering;
        this.token = token;
        this.root = new BTreeNode(token, true);
    }

    /** Returns a tree that shares every node. Call {@link #switchToken} on this tree first. */
    public CountedBTree copyFor(CopyOnWriteToken other) {
        CountedBTree copy = new CountedBTree(ordering, other);
        copy.root = root;
        copy.size = size;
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

    public long heapBytes() {
        return (long) size * BYTES_PER_ENTRY;
    }

    /** Adds an entry, or puts it in place of the one with its key. */
    public void put(byte[] packed) {
        root = owned(root);
        if (root.count == BTreeNode.CAPACITY) {
            BTreeNode above = new BTreeNode(token, false);
            above.count = 1;
            above.children[0] = root;
            above.sizes[0] = size;
            root = above;
        }
        size += put(root, ordering.probeFor(packed), packed);
    }

    /** Removes a key that is here. */
    public void remove(Probe key) {
        root = owned(root);
        remove(root, key);
        size--;
        lowerRoot();
    }

    /** Removes {@code count} entries from a rank on, one leaf at a time. */
    public void removeRange(int from, int count) {
        for (int remaining = size - count; size > remaining; lowerRoot()) {
            root = owned(root);
            size -= removeRun(root, from, size - remaining);
        }
    }

    private void lowerRoot() {
        while (!root.isLeaf() && root.count == 1) {
            root = root.children[0];
        }
    }

    /** Puts an entry under a node that is not full, and returns how many entries that added. */
    private int put(BTreeNode node, Probe key, byte[] packed) {
        if (node.isLeaf()) {
            int found = node.search(key);
            if (found < 0) {
                node.open(-found - 1);
            }
            node.items[found < 0 ? -found - 1 : found] = packed;
            return found < 0 ? 1 : 0;
        }
        int child = node.childFor(key);
        if (node.children[child].count == BTreeNode.CAPACITY) {
            split(node, child);
            child = node.childFor(key);
        }
        int grown = put(ownedChild(node, child), key, packed);
        node.sizes[child] += grown;
        return grown;
    }

    private void split(BTreeNode parent, int child) {
        BTreeNode left = ownedChild(parent, child);
        BTreeNode right = new BTreeNode(token, left.isLeaf());
        left.appendTo(right, BTreeNode.CAPACITY / 2);
        left.truncate(BTreeNode.CAPACITY / 2);
        parent.open(child + 1);
        parent.items[child + 1] = ordering.boundFor(right.items[0]);
        parent.children[child + 1] = right;
        parent.sizes[child + 1] = right.size();
        parent.sizes[child] = left.size();
    }

    private void remove(BTreeNode node, Probe key) {
        if (node.isLeaf()) {
            node.remove(node.search(key));
            return;
        }
        int child = node.childFor(key);
        remove(ownedChild(node, child), key);
        shrink(node, child, 1);
    }

    /** Removes entries from a rank on, but only from its leaf, and returns how many. */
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
            node.remove(child);
        } else if (node.children[child].count < MERGE_BELOW && node.count > 1) {
            mergeIfTheyFit(node, Math.max(child - 1, 0));
        }
    }

    private void mergeIfTheyFit(BTreeNode parent, int first) {
        BTreeNode right = parent.children[first + 1];
        int seam = parent.children[first].count;
        if (seam + right.count <= BTreeNode.CAPACITY) {
            BTreeNode left = ownedChild(parent, first);
            right.appendTo(left, 0);
            if (!left.isLeaf()) {
                left.items[seam] = parent.items[first + 1];
            }
            parent.sizes[first] += parent.sizes[first + 1];
            parent.remove(first + 1);
        }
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
        BTreeNode copy = new BTreeNode(token, node.isLeaf());
        node.appendTo(copy, 0);
        token.discardedBytes += BTreeNode.HEAP_BYTES;
        return copy;
    }
}
