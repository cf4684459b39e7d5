package dev.olivine.search.index;

import java.util.Arrays;

/**
 * The documents that hold one term in one field, by ascending id, and for text the term's places in
 * each.
 *
 * <p>One writer appends while any number of queries read with no lock. A reader takes {@link #size}
 * first: whichever arrays it then sees hold at least so many entries.
 */
public final class Postings {
    private static final int[] NONE = {};
    private static final int OBJECT_BYTES = 48;

    private volatile int[] documents = new int[1];

    /** Where each document's positions end. */
    private volatile int[] ends = NONE;

    private volatile int[] positions = NONE;
    private volatile int size;

    public int size() {
        return size;
    }

    public int[] documents() {
        return documents;
    }

    public int[] positions() {
        return positions;
    }

    /**
     * Returns where the positions of the document at an index start, or those of the one before
     * end.
     */
    public int positionsStart(int index) {
        return index == 0 ? 0 : ends[index - 1];
    }

    /** Notes a tag. The id is the last one again, or a higher one. */
    void add(int document) {
        int count = size;
        if (count == 0 || documents[count - 1] != document) {
            if (count == documents.length) {
                documents = grown(documents);
            }
            documents[count] = document;
            size = count + 1;
        }
    }

    /** Notes a word. No view has the document yet, so readers ignore its entry while it grows. */
    void add(int document, int position) {
        int count = size;
        int end = positionsStart(count);
        int index = count > 0 && documents[count - 1] == document ? count - 1 : count;
        if (index == ends.length) {
            ends = grown(ends);
        }
        if (end == positions.length) {
            positions = grown(positions);
        }
        positions[end] = position;
        ends[index] = end + 1;
        add(document);
    }

    /** Returns a copy with new ids, and without the documents whose new id is negative. */
    Postings renumbered(int[] newIds) {
        Postings copy = new Postings();
        for (int i = 0; i < size; i++) {
            int id = newIds[documents[i]];
            if (id >= 0 && ends.length == 0) {
                copy.add(id);
            } else if (id >= 0) {
                for (int at = positionsStart(i); at < ends[i]; at++) {
                    copy.add(id, positions[at]);
                }
            }
        }
        return copy;
    }

    int positionCount() {
        return ends.length == 0 ? 0 : positionsStart(size);
    }

    long heapBytes() {
        return OBJECT_BYTES
                + (ends.length == 0 ? 0 : 32)
                + 4L * documents.length
                + 4L * ends.length
                + 4L * positions.length;
    }

    private static int[] grown(int[] array) {
        return Arrays.copyOf(array, array.length + array.length / 2 + 2);
    }
}
