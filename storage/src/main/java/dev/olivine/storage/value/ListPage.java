package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.table.CopyOnWriteArrays;
import dev.olivine.storage.table.CopyOnWriteToken;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A stretch of a long list: a ring of slots. Short elements lie together in one array, which spares
 * the collector an object for each. That array is only appended to or replaced, until the page is
 * used again.
 */
final class ListPage {
    static final int SLOTS = 128;

    private static final int LENGTH_BITS = 10;
    private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;
    private static final int MAX_SHORT_BYTES = 512;
    private static final int MIN_SPARE_BYTES = 64;
    private static final int FIXED_BYTES = 72 + Integer.BYTES * SLOTS;
    private static final byte[] NOTHING = {};

    final CopyOnWriteToken token;

    /** For each short element, its offset and then its length. */
    private final int[] spans = new int[SLOTS];

    private byte[] text = NOTHING;
    private int textEnd;
    private int liveTextBytes;
    private int expectedBytes;
    private byte @Nullable [] @Nullable [] longElements;
    private long longBytes;
    private int head;
    private int size;

    ListPage(CopyOnWriteToken token) {
        this.token = token;
    }

    /**
     * Returns an empty page to follow this full one. Once it has a few elements it makes room for
     * as much text and a little more, so that a queue's pages seldom have to be copied to grow or
     * to be trimmed.
     *
     * @param spare a page of that owner that has been {@linkplain #clear cleared}, to use if given
     */
    ListPage successor(CopyOnWriteToken owner, @Nullable ListPage spare) {
        ListPage page = spare == null ? new ListPage(owner) : spare;
        page.expectedBytes = liveTextBytes + liveTextBytes / 16;
        return page;
    }

    int size() {
        return size;
    }

    boolean isFull() {
        return size == SLOTS;
    }

    /** Returns the page's heap without its long elements, which its copies share. */
    long ownBytes() {
        return FIXED_BYTES
                + CopyOnWriteArrays.heapBytes(text)
                + (longElements == null ? 0 : 4 * SLOTS);
    }

    long longBytes() {
        return longBytes;
    }

    Bytes get(int index) {
        int slot = slot(index);
        byte[] element = longAt(slot);
        int span = spans[slot];
        return new Bytes(
                element == null ? text : element,
                element == null ? span >>> LENGTH_BITS : 0,
                element == null ? span & LENGTH_MASK : element.length);
    }

    void read(int index, Element view) {
        int slot = slot(index);
        byte[] element = longAt(slot);
        if (element == null) {
            view.set(text, spans[slot] >>> LENGTH_BITS, spans[slot] & LENGTH_MASK);
        } else {
            view.set(element, 0, element.length);
        }
    }

    boolean holds(int index, Bytes element) {
        int slot = slot(index);
        byte[] other = longAt(slot);
        return other == null
                ? element.matches(text, spans[slot] >>> LENGTH_BITS, spans[slot] & LENGTH_MASK)
                : element.matches(other, 0, other.length);
    }

    /** Inserts a copy of an element so that it has this index. */
    void insert(int index, Bytes element) {
        if (index == 0) {
            head = slot(-1);
        } else {
            for (int i = size; i > index; i--) {
                move(slot(i - 1), slot(i));
            }
        }
        size++;
        fill(slot(index), element);
    }

    void set(int index, Bytes element) {
        vacate(slot(index));
        fill(slot(index), element);
    }

    /** Appends an element of another page. A long one is shared. */
    void take(ListPage other, int index) {
        byte[] element = other.longAt(other.slot(index));
        if (element == null) {
            insert(size, other.get(index));
        } else {
            fillLong(slot(size++), element);
        }
    }

    void drop(boolean fromHead, int count) {
        for (int i = 0; i < count; i++) {
            vacate(slot(fromHead ? i : size - 1 - i));
        }
        head = fromHead ? slot(count) : head;
        size -= count;
    }

    /** Removes an element, by moving those on its shorter side. */
    void remove(int index) {
        vacate(slot(index));
        if (index < size / 2) {
            for (int i = index; i > 0; i--) {
                move(slot(i - 1), slot(i));
            }
            head = slot(1);
        } else {
            for (int i = index + 1; i < size; i++) {
                move(slot(i), slot(i - 1));
            }
        }
        size--;
    }

    /** Removes every element, and keeps the space for others. */
    void clear() {
        drop(true, size);
        textEnd = 0;
    }

    /** Frees the space that is kept for more elements. */
    void trim() {
        if (text.length - liveTextBytes > MIN_SPARE_BYTES + liveTextBytes / 8) {
            repack(liveTextBytes);
        }
    }

    private int slot(int index) {
        return (head + index) & (SLOTS - 1);
    }

    private byte @Nullable [] longAt(int slot) {
        return longElements == null ? null : longElements[slot];
    }

    private void fill(int slot, Bytes element) {
        int length = element.length();
        if (length > MAX_SHORT_BYTES) {
            fillLong(slot, element.toArray());
            return;
        } else if (length > text.length - textEnd) {
            // A list that ends just past a page's edge should not pay for a whole page of text.
            int doubled = 2 * liveTextBytes + length + MIN_SPARE_BYTES;
            repack(
                    size > SLOTS / 16 && liveTextBytes + length <= expectedBytes
                            ? expectedBytes
                            : doubled);
        }
        element.copyTo(text, textEnd);
        spans[slot] = textEnd << LENGTH_BITS | length;
        textEnd += length;
        liveTextBytes += length;
    }

    private void fillLong(int slot, byte[] element) {
        if (longElements == null) {
            longElements = new byte[SLOTS][];
        }
        longElements[slot] = element;
        longBytes += CopyOnWriteArrays.heapBytes(element);
    }

    private void vacate(int slot) {
        liveTextBytes -= spans[slot] & LENGTH_MASK;
        spans[slot] = 0;
        byte[] element = longAt(slot);
        if (longElements != null && element != null) {
            longBytes -= CopyOnWriteArrays.heapBytes(element);
            longElements[slot] = null;
        }
    }

    private void move(int from, int toVacant) {
        spans[toVacant] = spans[from];
        spans[from] = 0;
        if (longElements != null) {
            longElements[toVacant] = longElements[from];
            longElements[from] = null;
        }
    }

    private void repack(int capacity) {
        if (liveTextBytes == textEnd) {
            text = Arrays.copyOf(text, capacity);
            return;
        }
        byte[] packed = new byte[capacity];
        textEnd = 0;
        for (int i = 0; i < size; i++) {
            int slot = slot(i);
            int length = spans[slot] & LENGTH_MASK;
            System.arraycopy(text, spans[slot] >>> LENGTH_BITS, packed, textEnd, length);
            spans[slot] = textEnd << LENGTH_BITS | length;
            textEnd += length;
        }
        text = packed;
    }
}
