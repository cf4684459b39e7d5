package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

/**
 * A short list.
 *
 * <pre>
 * header | the gap's length (2) | gap | elements
 * </pre>
 *
 * An element is a {@link TaggedValue} and then that value's size, so the list can be walked from
 * either end. A size of 255 or more takes two bytes and then a byte of 255.
 *
 * <p>The store keeps room at the tail, and the gap is room at the head: a push fills it and a pop
 * widens it, so neither moves the other elements. They move only when the gap is used up or has
 * grown past a quarter of them.
 *
 * <p>This object remembers the element that it last reached, and a walk starts from there or from
 * the nearer end.
 */
public final class CompactList extends CompactValue {
    private static final int GAP_AT = HEADER_BYTES;
    private static final int LIST_HEADER_BYTES = GAP_AT + 2;
    private static final int LONG_SIZE = 0xFF;

    /** Moving fewer bytes than this costs less than the memory for a gap is worth. */
    private static final int MIN_BYTES_FOR_GAP = 256;

    private int gap;
    private int current;

    /** The distance from the first element to the {@link #current} one. */
    private int distance;

    public CompactList(Bytes stored) {
        super(stored, LIST_HEADER_BYTES);
        gap = count == 0 ? 0 : LittleEndian.twoBytes(array, start + GAP_AT);
    }

    /** Returns the bytes that the elements take. */
    public int elementBytes() {
        return length - LIST_HEADER_BYTES - gap;
    }

    public void read(int index, Element element) {
        seek(index);
        int at = first() + distance;
        distance += withSize(TaggedValue.read(array, at, element) - at);
        current++;
    }

    /** Inserts an element so that it has this index. */
    public void insert(int index, Element element) {
        int size = withSize(TaggedValue.sizeOf(element));
        if (index == 0 && count > 0) {
            int bytes = elementBytes();
            int spare = bytes < MIN_BYTES_FOR_GAP || !hasRoomFor(size + bytes / 8) ? 0 : bytes / 8;
            int newGap = gap >= size ? gap : size + spare;
            beginEdit(newGap - gap);
            resizeGap(newGap);
            gap -= size;
            rewind();
        } else {
            seek(index);
            beginEdit(size);
            shiftTail(first() + distance, size);
        }
        write(first() + distance, element);
        count++;
        endEdit();
    }

    public void set(int index, Element element) {
        seek(index);
        int formerSize = sizeAt(first() + distance);
        int growth = withSize(TaggedValue.sizeOf(element)) - formerSize;
        beginEdit(growth);
        shiftTail(first() + distance + formerSize, growth);
        write(first() + distance, element);
        endEdit();
    }

    /** Removes so many elements from the head, and so many from the tail. */
    public void trim(int fromHead, int fromTail) {
        if (fromHead + fromTail == count) {
            removeAll(LIST_HEADER_BYTES);
            return;
        }
        seek(fromHead);
        int keptFrom = distance;
        seek(count - fromTail);
        beginEdit(0);
        length = LIST_HEADER_BYTES + gap + distance;
        gap += keptFrom;
        count -= fromHead + fromTail;
        if (gap > elementBytes() / 4) {
            resizeGap(0);
        }
        rewind();
        endEdit();
    }

    /** Removes up to so many equal elements, nearest to one end first. */
    public void remove(Element unwanted, boolean fromHead, long limit) {
        Element element = new Element();
        int matches = 0;
        int lowest = count;
        for (int seen = 0; seen < count && matches < limit; seen++) {
            int index = fromHead ? seen : count - 1 - seen;
            read(index, element);
            if (element.matches(unwanted)) {
                matches++;
                lowest = Math.min(lowest, index);
            }
        }
        if (matches > 0 && matches == count) {
            removeAll(LIST_HEADER_BYTES);
        } else if (matches > 0) {
            removeFrom(lowest, unwanted, matches);
        }
    }

    @Override
    ValueType type() {
        return ValueType.LIST;
    }

    @Override
    void seal() {
        LittleEndian.putTwoBytes(array, start + GAP_AT, gap);
        super.seal();
    }

    @Override
    void removeAll(int headerBytes) {
        super.removeAll(headerBytes);
        gap = 0;
        rewind();
    }

    /** Removes the first so many equal elements from an index on. */
    private void removeFrom(int index, Element unwanted, int matches) {
        seek(index);
        beginEdit(0);
        Element element = new Element();
        int at = first() + distance;
        int freed = 0;
        for (int left = matches; left > 0; ) {
            int size = withSize(TaggedValue.read(array, at, element) - at);
            if (element.matches(unwanted)) {
                freed += size;
                left--;
            } else {
                move(at, at + size, -freed);
            }
            at += size;
        }
        shiftTail(at, -freed);
        count -= matches;
        endEdit();
    }

    private void write(int at, Element element) {
        int end = TaggedValue.write(array, at, element);
        if (end - at < LONG_SIZE) {
            array[end] = (byte) (end - at);
        } else {
            LittleEndian.putTwoBytes(array, end, end - at);
            array[end + 2] = (byte) LONG_SIZE;
        }
    }

    /** Makes an element the current one. The count stands for the end of the last. */
    private void seek(int index) {
        if (index == current) {
            return;
        } else if (index < current - index) {
            rewind();
        } else if (count - index < index - current) {
            current = count;
            distance = elementBytes();
        }
        int at = first() + distance;
        for (; current < index; current++) {
            at += sizeAt(at);
        }
        for (; current > index; current--) {
            int size = array[at - 1] & 0xFF;
            at -= withSize(size < LONG_SIZE ? size : LittleEndian.twoBytes(array, at - 3));
        }
        distance = at - first();
    }

    private void rewind() {
        current = 0;
        distance = 0;
    }

    private void resizeGap(int newGap) {
        shiftTail(first(), newGap - gap);
        gap = newGap;
    }

    private int sizeAt(int at) {
        return withSize(TaggedValue.after(array, at) - at);
    }

    private static int withSize(int valueSize) {
        return valueSize + (valueSize < LONG_SIZE ? 1 : 3);
    }

    private int first() {
        return start + LIST_HEADER_BYTES + gap;
    }
}
