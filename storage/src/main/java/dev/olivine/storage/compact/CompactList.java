package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

/**
 * A short list.
 *
 * <pre>
 * header | the gap's length (2) | a size for each element | gap | a TaggedValue for each element
 * </pre>
 *
 * The row of sizes is added up eight bytes at a time, so finding an index touches no other element.
 * A size of 255 or more is written as 255 and read from its element, and once there is one, sizes
 * are added one at a time.
 *
 * <p>The store keeps room at the tail, and the gap is room for the head and for the row. A push
 * takes from it and a pop adds to it, so neither moves the other elements. They move only when the
 * gap is used up or has grown past a quarter of them.
 *
 * <p>This object remembers the element that it last reached, and a walk starts from there.
 */
public final class CompactList extends CompactValue {
    private static final int GAP_AT = HEADER_BYTES;
    private static final int LIST_HEADER_BYTES = GAP_AT + 2;
    private static final int HAS_LONG_ELEMENTS = 1;
    private static final int LONG_SIZE = 0xFF;

    /** Moving fewer bytes than this costs less than the memory for a gap is worth. */
    private static final int MIN_BYTES_FOR_GAP = 256;

    /** The gap that is opened for the row alone, or left when a wide one is closed. */
    private static final int ROW_SPARE_BYTES = 16;

    private int gap;
    private int current;

    /** The distance from the first element to the {@link #current} one. */
    private int distance;

    public CompactList() {
        super(LIST_HEADER_BYTES);
    }

    @Override
    public void open(Bytes stored) {
        super.open(stored);
        gap = count == 0 ? 0 : LittleEndian.twoBytes(array, start + GAP_AT);
        rewind();
    }

    /** Returns the bytes that the elements take. */
    public int elementBytes() {
        return length - LIST_HEADER_BYTES - count - gap;
    }

    public void read(int index, Element element) {
        seek(index);
        int at = first() + distance;
        distance += TaggedValue.read(array, at, element) - at;
        current++;
    }

    /** Inserts an element so that it has this index. */
    public void insert(int index, Element element) {
        int size = TaggedValue.sizeOf(element);
        boolean takesFromGap = index == 0 && count > 0;
        int needed = takesFromGap ? 1 + size : 1;
        int newGap =
                gap >= needed
                        ? gap
                        : needed + spare(takesFromGap ? elementBytes() / 8 : ROW_SPARE_BYTES, size);
        seek(index);
        beginEdit(newGap - gap + (takesFromGap ? 0 : size));
        resizeGap(newGap);
        if (!takesFromGap) {
            shiftTail(first() + distance, size);
        }
        move(sizes() + index, sizes() + count, 1);
        count++;
        gap -= needed;
        writeCurrent(element, size);
        endEdit();
    }

    public void set(int index, Element element) {
        seek(index);
        int formerSize = currentSize();
        int size = TaggedValue.sizeOf(element);
        beginEdit(size - formerSize);
        shiftTail(first() + distance + formerSize, size - formerSize);
        writeCurrent(element, size);
        endEdit();
    }

    /** Removes so many elements from the head, and so many from the tail. */
    public void trim(int fromHead, int fromTail) {
        if (fromHead + fromTail == count) {
            removeAll();
            return;
        }
        seek(fromHead);
        int keptFrom = distance;
        seek(count - fromTail);
        beginEdit(0);
        length = first() + distance - start;
        move(sizes() + fromHead, sizes() + count - fromTail, -fromHead);
        count -= fromHead + fromTail;
        gap += fromHead + fromTail + keptFrom;
        endRemoval();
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
            removeAll();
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

    /** Removes the first so many equal elements from an index on. */
    private void removeFrom(int lowest, Element unwanted, int matches) {
        seek(lowest);
        beginEdit(0);
        Element element = new Element();
        int at = first() + distance;
        int index = lowest;
        int freed = 0;
        for (int removed = 0; removed < matches; index++) {
            int size = TaggedValue.read(array, at, element) - at;
            if (element.matches(unwanted)) {
                freed += size;
                removed++;
            } else {
                move(at, at + size, -freed);
                array[sizes() + index - removed] = array[sizes() + index];
            }
            at += size;
        }
        shiftTail(at, -freed);
        move(sizes() + index, sizes() + count, -matches);
        count -= matches;
        gap += matches;
        endRemoval();
    }

    private void endRemoval() {
        if (gap > elementBytes() / 4) {
            resizeGap(spare(ROW_SPARE_BYTES, 0));
        }
        rewind();
        endEdit();
    }

    /** Returns how much of a wanted gap the list should have, once it has grown by some bytes. */
    private int spare(int wanted, int growth) {
        return elementBytes() >= MIN_BYTES_FOR_GAP && hasRoomFor(growth + wanted) ? wanted : 0;
    }

    private void writeCurrent(Element element, int size) {
        TaggedValue.write(array, first() + distance, element);
        array[sizes() + current] = (byte) Math.min(size, LONG_SIZE);
        flags |= size >= LONG_SIZE ? HAS_LONG_ELEMENTS : 0;
    }

    /** Makes an element the current one. The count stands for the end of the last. */
    private void seek(int index) {
        if (index == current) {
            return;
        } else if (index == count) {
            distance = elementBytes();
        } else if ((flags & HAS_LONG_ELEMENTS) != 0) {
            walkTo(index);
        } else if (index < current) {
            distance -= LittleEndian.sumOfBytes(array, sizes() + index, sizes() + current);
        } else if (index == count - 1) {
            distance = elementBytes() - (array[sizes() + index] & 0xFF);
        } else {
            distance += LittleEndian.sumOfBytes(array, sizes() + current, sizes() + index);
        }
        current = index;
    }

    private void walkTo(int index) {
        for (; current > index && (array[sizes() + current - 1] & 0xFF) < LONG_SIZE; current--) {
            distance -= array[sizes() + current - 1] & 0xFF;
        }
        if (current > index) {
            rewind();
        }
        for (; current < index; current++) {
            distance += currentSize();
        }
    }

    private int currentSize() {
        int size = array[sizes() + current] & 0xFF;
        int at = first() + distance;
        return size < LONG_SIZE ? size : TaggedValue.after(array, at) - at;
    }

    private void rewind() {
        current = 0;
        distance = 0;
    }

    private void resizeGap(int newGap) {
        shiftTail(first(), newGap - gap);
        gap = newGap;
    }

    private int sizes() {
        return start + LIST_HEADER_BYTES;
    }

    private int first() {
        return sizes() + count + gap;
    }
}
