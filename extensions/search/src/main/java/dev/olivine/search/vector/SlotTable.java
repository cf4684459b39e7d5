package dev.olivine.search.vector;

import dev.olivine.storage.table.ArraySizes;

import java.util.Arrays;

/**
 * Gives each vector a slot, a small number by which arrays and the graph know it, and finds a
 * document's slots. A freed slot is the next to be used, so the slots stay dense whatever the ids.
 *
 * <p>A document's slots form a list, as do the free ones. The hash table holds each document's
 * first slot, and probes linearly.
 */
final class SlotTable {
    static final int NONE = -1;

    private int[] ids = {};
    private int[] next = {};
    private int[] table = {NONE, NONE};
    private int firstFree = NONE;
    private int end;
    private int size;
    private int documentCount;

    int size() {
        return size;
    }

    int documentCount() {
        return documentCount;
    }

    /** Returns a number above every slot that is in use. */
    int end() {
        return end;
    }

    /** Returns the document that has a slot, or {@link #NONE} if the slot is free. */
    int idOf(int slot) {
        return ids[slot];
    }

    /** Returns a document's first slot, or {@link #NONE}. */
    int first(int id) {
        return table[find(id)];
    }

    /** Returns the next slot of the same document, or {@link #NONE}. */
    int next(int slot) {
        return next[slot];
    }

    /** Returns a new slot for a document. */
    int allocate(int id) {
        int slot = firstFree;
        if (slot != NONE) {
            firstFree = next[slot];
        } else {
            if (end == ids.length) {
                ids = Arrays.copyOf(ids, end + end / 2 + 8);
                next = Arrays.copyOf(next, ids.length);
            }
            slot = end++;
        }
        int at = find(id);
        ids[slot] = id;
        next[slot] = table[at];
        table[at] = slot;
        size++;
        if (next[slot] == NONE && ++documentCount > table.length / 2) {
            growTable();
        }
        return slot;
    }

    /** Frees a document's first slot and returns it, or returns {@link #NONE} if it has none. */
    int freeFirst(int id) {
        int at = find(id);
        int slot = table[at];
        if (slot == NONE) {
            return NONE;
        }
        table[at] = next[slot];
        if (next[slot] == NONE) {
            documentCount--;
            closeGap(at);
        }
        ids[slot] = NONE;
        next[slot] = firstFree;
        firstFree = slot;
        size--;
        return slot;
    }

    long memoryBytes() {
        return 2 * ArraySizes.heapBytesOfCopy(4L * ids.length)
                + ArraySizes.heapBytesOfCopy(4L * table.length);
    }

    private int find(int id) {
        int at = home(id);
        while (table[at] != NONE && ids[table[at]] != id) {
            at = (at + 1) & (table.length - 1);
        }
        return at;
    }

    private int home(int id) {
        return (id * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(table.length - 1);
    }

    /** Moves back the entries that a search would no longer reach across an emptied position. */
    private void closeGap(int gap) {
        int mask = table.length - 1;
        for (int at = (gap + 1) & mask; table[at] != NONE; at = (at + 1) & mask) {
            if (((at - home(ids[table[at]])) & mask) >= ((at - gap) & mask)) {
                table[gap] = table[at];
                table[at] = NONE;
                gap = at;
            }
        }
    }

    private void growTable() {
        int[] old = table;
        table = new int[old.length * 2];
        Arrays.fill(table, NONE);
        for (int slot : old) {
            if (slot != NONE) {
                table[find(ids[slot])] = slot;
            }
        }
    }
}
