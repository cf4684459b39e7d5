package dev.olivine.search.vector.graph;

/** The nodes that a walk has seen. A bit set would cost each walk the size of the whole graph. */
final class VisitedNodes {
    /** Holds each node plus one, so that zero means empty. */
    private int[] table;

    private int size;

    VisitedNodes(int expected) {
        table = new int[Integer.highestOneBit(expected) * 4];
    }

    /** Adds a node, and returns whether it is new. */
    boolean add(int node) {
        int at = find(node + 1);
        if (table[at] != 0) {
            return false;
        }
        table[at] = node + 1;
        if (++size > table.length / 2) {
            grow();
        }
        return true;
    }

    private int find(int entry) {
        int mask = table.length - 1;
        int at = (entry * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
        while (table[at] != entry && table[at] != 0) {
            at = (at + 1) & mask;
        }
        return at;
    }

    private void grow() {
        int[] old = table;
        table = new int[old.length * 2];
        for (int entry : old) {
            if (entry != 0) {
                table[find(entry)] = entry;
            }
        }
    }
}
