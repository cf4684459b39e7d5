package dev.olivine.storage;

/**
 * Entries in the unsigned order of their keys: a B+tree that counts, and that can be frozen.
 *
 * <p>Leaves point at the arrays that the table holds, so the tree adds about eight bytes to a key.
 * Branches know how many entries lie under each child, so a range is a pair of ranks, and its size
 * costs no more than finding it.
 *
 * <p>{@link #freeze} starts a new epoch. A node from an earlier one is copied before it is changed,
 * so the root that was handed out goes on showing that instant, and needs no lock to read.
 */
final class Tree {
    private static final int BYTES_PER_ENTRY = 8;
    private static final int MERGE_BELOW = Node.CAPACITY / 4;

    private int epoch;
    private Node root = new Node(epoch, true);
    private int size;

    /** Good until the next change. */
    Node root() {
        return root;
    }

    /** Returns a root whose nodes never change. */
    Node freeze() {
        epoch++;
        return root;
    }

    long heapBytes() {
        return (long) size * BYTES_PER_ENTRY;
    }

    /** Adds an entry, or puts it in place of the one with its key. */
    void put(byte[] packed) {
        root = owned(root);
        if (root.count == Node.CAPACITY) {
            Node above = new Node(epoch, false);
            above.count = 1;
            above.children[0] = root;
            above.sizes[0] = size;
            root = above;
        }
        size += put(root, Packed.key(packed), packed);
    }

    /** Removes a key that is here. */
    void remove(Bytes key) {
        root = owned(root);
        remove(root, key);
        size--;
        while (!root.isLeaf() && root.count == 1) {
            root = root.children[0];
        }
    }

    /** Takes a node that has room, and returns by how many entries it grew. */
    private int put(Node node, Bytes key, byte[] packed) {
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
        Node right = new Node(epoch, left.isLeaf());
        left.appendTo(right, Node.CAPACITY / 2);
        left.truncate(Node.CAPACITY / 2);
        parent.open(child + 1);
        // A bound outlives the entry that it came from, so it must not hold that entry's value.
        parent.items[child + 1] = Packed.keyOnly(right.items[0]);
        parent.children[child + 1] = right;
        parent.sizes[child + 1] = right.size();
        parent.sizes[child] = left.size();
    }

    private void remove(Node node, Bytes key) {
        if (node.isLeaf()) {
            node.remove(node.search(key));
            return;
        }
        int child = node.childFor(key);
        remove(ownedChild(node, child), key);
        if (--node.sizes[child] == 0) {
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
        if (parent.children[child].epoch != epoch) {
            parent.children[child] = owned(parent.children[child]);
        }
        return parent.children[child];
    }

    private Node owned(Node node) {
        if (node.epoch == epoch) {
            return node;
        }
        Node copy = new Node(epoch, node.isLeaf());
        node.appendTo(copy, 0);
        return copy;
    }
}
