package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;

import java.util.Arrays;

/**
 * The layout that small hashes, sorted sets and sets of strings share.
 *
 * <pre>
 * header | a fingerprint for each member | a size for each member | a record for each member
 * </pre>
 *
 * A record is the member's {@link TaggedValue}, if it has one, and then its name. A name that
 * spells an integer is stored in binary, which the fingerprint's top bit says.
 *
 * <p>Both rows are read eight bytes at a time: the first to find the few records that could have a
 * name, and the second to add up where one begins. So a lookup touches no record that it does not
 * want. Once a record has over 255 bytes, a third row holds the upper byte of each size.
 *
 * <p>This object remembers the record that it last reached, so that a walk in either direction, or
 * a second question about one member, starts from there.
 */
public abstract sealed class MemberRecords extends CompactMembers
        permits CompactHash, CompactSet, CompactSortedSet {
    /** The flags' lower bits stay zero, which tells a set from an {@link IntegerSet}. */
    static final int HAS_LONG_RECORDS = 0x10;

    static final int HAS_LONG_STRINGS = 0x40;

    /**
     * A collection with a string beyond its configured limit stays compact up to this size. Lookups
     * here do not slow down with the length of strings, and a table would cost far more memory than
     * a few of them.
     */
    static final int MAX_BYTES_WITH_LONG_STRINGS = 8 * 1024;

    static final int MAX_SHORT_RECORD = 0xFF;
    static final int INTEGER_NAME = 0x80;
    private static final int MIN_SPARE_CELLS = 16;

    private static final long LOW_BITS = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final long MIXER = 0x9E37_79B9_7F4A_7C15L;

    private final boolean hasValues;

    /** The length of each row. It exceeds the count only during an edit, or while not attached. */
    private int cells;

    private int current;

    /** The distance from the first record to the {@link #current} one. */
    private int distance;

    MemberRecords(boolean hasValues) {
        this.hasValues = hasValues;
    }

    @Override
    public final void open(Bytes stored) {
        super.open(stored);
        cells = count;
        current = 0;
        distance = 0;
    }

    /** Returns whether it has held a string for which Redis would have made a table of it. */
    public final boolean hasLongStrings() {
        return (flags & HAS_LONG_STRINGS) != 0;
    }

    /**
     * Returns whether a member may be put here. If so, that must follow.
     *
     * @param isLong whether one of its strings is beyond the configured limit
     */
    public final boolean admits(long bytes, boolean isLong) {
        if (!isLong && !hasLongStrings()) {
            return hasRoomFor(bytes + cells); // It may need the third row.
        } else if (length + bytes > MAX_BYTES_WITH_LONG_STRINGS) {
            return false;
        }
        flags |= HAS_LONG_STRINGS;
        return true;
    }

    @Override
    public final int find(Element name) {
        long pattern = fingerprint(name) * LOW_BITS;
        for (int base = 0; base < count; base += Long.BYTES) {
            long differences = LittleEndian.word(array, fingerprints() + base) ^ pattern;
            // This marks each zero byte, and perhaps a byte of 1 above it.
            long hits = (differences - LOW_BITS) & ~differences & HIGH_BITS;
            for (; hits != 0; hits &= hits - 1) {
                int index = base + Long.numberOfTrailingZeros(hits) / Byte.SIZE;
                if (index < count && hasName(index, name)) {
                    return index;
                }
            }
        }
        return -1;
    }

    @Override
    public final void readName(int index, Element name) {
        int at = valueAt(index);
        int from = afterValue(at);
        int width = at + sizeOf(index) - from;
        if ((array[fingerprints() + index] & INTEGER_NAME) != 0) {
            name.set(LittleEndian.signed(array, from, width));
        } else {
            name.set(array, from, width);
        }
    }

    /** Returns the offset in the array of a member's value. */
    final int valueAt(int index) {
        seek(index);
        return records() + distance;
    }

    /**
     * Begins an edit and writes a record but for its value, whose offset in the array it returns.
     *
     * @param former the index of the record that it replaces, or -1
     * @param index the index that it is to have
     * @param extraBytes further room for the caller to use
     */
    final int beginRecord(int former, int index, Element name, int valueSize, int extraBytes) {
        int nameSize = sizeOfName(name);
        int size = valueSize + nameSize;
        int addedRows = size > MAX_SHORT_RECORD && !hasLongRecords() ? 1 : 0;
        int growth = size;
        if (former < 0) {
            int added = cells > count ? 0 : isAttached() ? 1 : Math.max(count, MIN_SPARE_CELLS);
            beginEdit(size + rows() * added + addedRows * (cells + added) + extraBytes);
            resizeRows(cells + added);
        } else {
            seek(former);
            int formerSize = sizeOf(former);
            beginEdit(Math.max(size - formerSize, 0) + addedRows * cells + extraBytes);
            if (former == index) {
                growth -= formerSize;
            } else {
                cut(former, former + 1);
            }
        }
        if (addedRows > 0) {
            addUpperSizes();
        }
        seek(index);
        int at = records() + distance;
        shiftTail(at + size - growth, growth);
        if (former != index) {
            moveCells(index, 1);
            array[fingerprints() + index] = (byte) fingerprint(name);
            count++;
        }
        putSize(array, sizes() + index, cells, flags, size);
        putName(array, at + valueSize, name, nameSize);
        return at;
    }

    @Override
    void cut(int from, int to) {
        seek(from);
        int first = distance;
        seek(to);
        shiftTail(records() + distance, first - distance);
        moveCells(to, from - to);
        count -= to - from;
        current = from;
        distance = first;
    }

    @Override
    final void seal() {
        resizeRows(count);
        super.seal();
    }

    /** Returns the offset after the value that begins a record. */
    private int afterValue(int at) {
        return hasValues ? TaggedValue.after(array, at) : at;
    }

    private boolean hasName(int index, Element name) {
        int at = valueAt(index);
        int end = at + sizeOf(index);
        if (name.isInteger()) {
            int from = afterValue(at);
            return LittleEndian.signed(array, from, end - from) == name.integer();
        }
        // Neither read waits for the other, so in a long record their cache misses overlap.
        int from = end - name.length();
        return from >= at && name.matches(array, from, name.length()) && afterValue(at) == from;
    }

    /** Makes a record the current one. The count stands for the end of the last. */
    private void seek(int index) {
        if (index == current + 1) {
            distance += sizeOf(current);
        } else if (index == current - 1) {
            distance -= sizeOf(index);
        } else if (index > current) {
            distance += sizeOf(current, index);
        } else if (index < current) {
            distance -= sizeOf(index, current);
        }
        current = index;
    }

    private int sizeOf(int index) {
        int size = array[sizes() + index] & 0xFF;
        return hasLongRecords() ? size | (array[upperSizes() + index] & 0xFF) << Byte.SIZE : size;
    }

    /** Returns the size of the records from one index up to but not including a higher one. */
    private int sizeOf(int from, int to) {
        int size = LittleEndian.sumOfBytes(array, sizes() + from, sizes() + to);
        if (hasLongRecords()) {
            int row = upperSizes();
            size += LittleEndian.sumOfBytes(array, row + from, row + to) << Byte.SIZE;
        }
        return size;
    }

    /** Moves the cells of every row from an index on up, or by a negative distance down. */
    private void moveCells(int from, int by) {
        for (int row = fingerprints(); from < count && row < records(); row += cells) {
            move(row + from, row + count, by);
        }
    }

    private void resizeRows(int newCells) {
        int added = newCells - cells;
        if (added > 0) {
            shiftTail(records(), rows() * added);
            moveUpperSizes(2 * added);
            move(sizes(), sizes() + count, added);
        } else if (added < 0) {
            move(sizes(), sizes() + count, added);
            moveUpperSizes(2 * added);
            shiftTail(records(), rows() * added);
        }
        cells = newCells;
    }

    private void moveUpperSizes(int by) {
        if (hasLongRecords()) {
            move(upperSizes(), upperSizes() + count, by);
        }
    }

    private void addUpperSizes() {
        shiftTail(records(), cells);
        flags |= HAS_LONG_RECORDS;
        Arrays.fill(array, upperSizes(), records(), (byte) 0);
    }

    private boolean hasLongRecords() {
        return (flags & HAS_LONG_RECORDS) != 0;
    }

    private int rows() {
        return rows(flags);
    }

    private int fingerprints() {
        return start + HEADER_BYTES;
    }

    private int sizes() {
        return fingerprints() + cells;
    }

    private int upperSizes() {
        return sizes() + cells;
    }

    private int records() {
        return fingerprints() + rows() * cells;
    }

    /** Returns the offset of the first record in a stored form that has so many. */
    static int firstRecordAt(int count, int flags) {
        return HEADER_BYTES + rows(flags) * count;
    }

    /**
     * Writes all of a stored form that comes before its records.
     *
     * @param ends the distance from the first record to the end of each
     */
    static void putHeaderAndRows(
            byte[] array, int count, int flags, byte[] fingerprints, int[] ends) {
        putHeader(array, 0, count, flags);
        for (int i = 0, begin = 0; i < count; begin = ends[i++]) {
            array[HEADER_BYTES + i] = fingerprints[i];
            putSize(array, HEADER_BYTES + count + i, count, flags, ends[i] - begin);
        }
    }

    static int sizeOfName(Element name) {
        return name.isInteger() ? LittleEndian.widthOf(name.integer()) : name.length();
    }

    static void putName(byte[] array, int at, Element name, int size) {
        if (name.isInteger()) {
            LittleEndian.put(array, at, name.integer(), size);
        } else {
            System.arraycopy(name.array(), name.offset(), array, at, size);
        }
    }

    /**
     * Writes a record's size in its cell, and the upper byte one row further if there is that row.
     */
    private static void putSize(byte[] array, int cellAt, int cells, int flags, int size) {
        array[cellAt] = (byte) size;
        if ((flags & HAS_LONG_RECORDS) != 0) {
            array[cellAt + cells] = (byte) (size >> Byte.SIZE);
        }
    }

    private static int rows(int flags) {
        return (flags & HAS_LONG_RECORDS) != 0 ? 3 : 2;
    }

    /** It needs no seed: names that all collide cost one walk of a small collection. */
    static int fingerprint(Element name) {
        if (name.isInteger()) {
            return INTEGER_NAME | topSevenBits(name.integer());
        }
        byte[] text = name.array();
        int at = name.offset();
        int end = at + name.length();
        long hash = 0;
        for (; end - at > Long.BYTES; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ LittleEndian.word(text, at)) * MIXER, Integer.SIZE);
        }
        return at == end ? 0 : topSevenBits(hash ^ LittleEndian.unsigned(text, at, end - at));
    }

    private static int topSevenBits(long word) {
        return (int) (((word ^ (word >>> 29)) * MIXER) >>> 57);
    }
}
