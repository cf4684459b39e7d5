package dev.olivine.storage;

import dev.olivine.storage.Ordering.Probe;

/**
 * Entries in order: a B+tree that counts, and that can be frozen.
 *
 * <p>Leaves point at the arrays that a hash table holds, so the tree adds about eight bytes to
 * each. Branches know how many entries lie under each child, so a range is a pair of ranks, and its
 * size costs no more than finding it.
 *
 * <p>A node of an earlier {@link Owner} is copied before it is changed, so a root that was handed
 * out goes on showing that instant, and needs no lock to read.
 */
@SuppressWarnings("ReferenceEquality") // An owner is its identity.
final class Tree {
    private static final int BYTES_PER_ENTRY = 8;
    private static final int MERGE_BELOW = Node.CAPACITY / 4;

    private final Ordering ordering;
    private Owner owner;
    private Node root;
    private int size;

    Tree(Ordering ordering, Owner owner) {
        this.ordering = ordering;
        this.owner = owner;
        this.root = new Node(owner, true);
    }

    /** A tree that shares every node. This one must have passed to a new owner first. */
    Tree copyFor(Owner other) {
        Tree copy = new Tree(ordering, other);
        copy.root = root;
        copy.size = size;
        return copy;
    }

    void passTo(Owner next) {
        owner = next;
    }

    /** Good until the next change. */
    Node root() {
        return root;
    }

    /** Returns a root whose nodes never change. */
    Node freeze() {
        passTo(owner.successor());
        return root;
    }

    long heapBytes() {
        return (long) size * BYTES_PER_ENTRY;
    }

    /** Adds an entry, or puts it in place of the one with its key. */
    void put(byte[] packed) {
        root = owned(root);
        if (root.count == Node.CAPACITY) {
            Node above = new Node(owner, false);
            above.count = 1;
            above.children[0] = root;
            above.sizes[0] = size;
            root = above;
        }
        size += put(root, ordering.probeFor(packed), packed);
    }

    /** Removes a key that is here. */
    void remove(Probe key) {
        root = owned(root);
        remove(root, key);
        size--;
        lowerRoot();
    }

    /** Removes so many entries from a rank on, a leaf's share at a time. */
    void removeRange(int from, int count) {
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

    /** Takes a node that has room, and returns by how many entries it grew. */
    private int put(Node node, Probe key, byte[] packed) {
        if (node.isLeaf()) {
            int found = node.search(key);
            if (found < 0) {
                node.open(-found - 1);
            }
            node.items[found < 0 ? -found - 1 : found] = packed;
            return found < 0 ? 1 : 0;
        }
        int child = node.childFor(key);
        if (node.children[child].count == Node.CAPACITY) {
            split(node, child);
            child = node.childFor(key);
        }
        int grown = put(ownedChild(node, child), key, packed);
        node.sizes[child] += grown;
        return grown;
    }

    private void split(Node parent, int child) {
        Node left = ownedChild(parent, child);
        Node right = new Node(owner, left.isLeaf());
        left.appendTo(right, Node.CAPACITY / 2);
        left.truncate(Node.CAPACITY / 2);
        parent.open(child + 1);
        parent.items[child + 1] = ordering.boundFor(right.items[0]);
        parent.children[child + 1] = right;
        parent.sizes[child + 1] = right.size();
        parent.sizes[child] = left.size();
    }

    private void remove(Node node, Probe key) {
        if (node.isLeaf()) {
            node.remove(node.search(key));
            return;
        }
        int child = node.childFor(key);
        remove(ownedChild(node, child), key);
        shrink(node, child, 1);
    }

    /** Removes entries from a rank on, but only from its leaf, and returns how many. */
    private int removeRun(Node node, int rank, int most) {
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

    private void shrink(Node node, int child, int removed) {
        node.sizes[child] -= removed;
        if (node.sizes[child] == 0) {
            node.remove(child);
        } else if (node.children[child].count < MERGE_BELOW && node.count > 1) {
            mergeIfTheyFit(node, Math.max(child - 1, 0));
        }
    }

    private void mergeIfTheyFit(Node parent, int first) {
        Node right = parent.children[first + 1];
        int seam = parent.children[first].count;
        if (seam + right.count <= Node.CAPACITY) {
            Node left = ownedChild(parent, first);
            right.appendTo(left, 0);
            if (!left.isLeaf()) {
                left.items[seam] = parent.items[first + 1];
            }
            parent.sizes[first] += parent.sizes[first + 1];
            parent.remove(first + 1);
        }
    }

    private Node ownedChild(Node parent, int child) {
        if (parent.children[child].owner != owner) {
            parent.children[child] = owned(parent.children[child]);
        }
        return parent.children[child];
    }

    private Node owned(Node node) {
        if (node.owner == owner) {
            return node;
        }
        Node copy = new Node(owner, node.isLeaf());
        node.appendTo(copy, 0);
        owner.shedBytes += Node.HEAP_BYTES;
        return copy;
    }
}
