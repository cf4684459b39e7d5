package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;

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
 * want. A record of 255 bytes or more begins with its true size, and once there is one, sizes are
 * added one at a time.
 *
 * <p>This object remembers the record that it last reached, so that a walk in either direction, or
 * a second question about one member, starts from there.
 */
public abstract sealed class MemberRecords extends CompactMembers
        permits CompactHash, CompactSet, CompactSortedSet {
    /** The flags' lower bits stay zero, which tells a set from an {@link IntegerSet}. */
    private static final int HAS_LONG_RECORDS = 0x10;

    private static final int HAS_LONG_STRINGS = 0x40;

    /**
     * A collection with a string beyond its configured limit stays compact up to this size. Lookups
     * here do not slow down with the length of strings, and a table would cost far more memory than
     * a few of them.
     */
    private static final int MAX_BYTES_WITH_LONG_STRINGS = 8 * 1024;

    private static final int LONG_RECORD = 0xFF;
    private static final int INTEGER_NAME = 0x80;
    private static final int MIN_SPARE_CELLS = 16;

    private static final long LOW_BITS = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final long MIXER = 0x9E37_79B9_7F4A_7C15L;

    /** The length of each row. It exceeds the count only during an edit, or while not attached. */
    private int cells;

    private int current;

    /** The distance from the first record to the {@link #current} one. */
    private int distance;

    MemberRecords(Bytes stored) {
        super(stored);
        cells = count;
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
            return hasRoomFor(bytes);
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
        int from = afterValue(valueAt(index));
        int width = records() + distance + currentSize() - from;
        if ((array[fingerprints() + index] & INTEGER_NAME) != 0) {
            name.set(LittleEndian.signed(array, from, width));
        } else {
            name.set(array, from, width);
        }
    }

    /** Returns the offset after the value that begins a record. */
    abstract int afterValue(int at);

    /** Returns the offset in the array of a member's value. */
    final int valueAt(int index) {
        seek(index);
        return records() + distance + (cell(index) == LONG_RECORD ? 2 : 0);
    }

    /**
     * Begins an edit and writes a record but for its value, whose offset in the array it returns.
     *
     * @param former the index of the record that it replaces, or -1
     * @param index the index that it is to have
     * @param extraBytes further room for the caller to use
     */
    final int beginRecord(int former, int index, Element name, int valueSize, int extraBytes) {
        int nameSize = name.isInteger() ? LittleEndian.widthOf(name.integer()) : name.length();
        int prefix = valueSize + nameSize < LONG_RECORD ? 0 : 2;
        int size = prefix + valueSize + nameSize;
        int growth = size;
        if (former < 0) {
            int added = cells > count ? 0 : isAttached() ? 1 : Math.max(count, MIN_SPARE_CELLS);
            beginEdit(size + 2 * added + extraBytes);
            resizeRows(cells + added);
        } else {
            seek(former);
            int formerSize = currentSize();
            beginEdit(Math.max(size - formerSize, 0) + extraBytes);
            if (former == index) {
                growth -= formerSize;
            } else {
                cut(former, former + 1);
            }
        }
        seek(index);
        int at = records() + distance;
        shiftTail(at + size - growth, growth);
        if (former != index) {
            move(fingerprints() + index, fingerprints() + count, 1);
            move(sizes() + index, sizes() + count, 1);
            array[fingerprints() + index] = (byte) fingerprint(name);
            count++;
        }
        array[sizes() + index] = (byte) Math.min(size, LONG_RECORD);
        if (prefix > 0) {
            LittleEndian.putTwoBytes(array, at, size);
            flags |= HAS_LONG_RECORDS;
        }
        if (name.isInteger()) {
            LittleEndian.put(array, at + size - nameSize, name.integer(), nameSize);
        } else {
            System.arraycopy(name.array(), name.offset(), array, at + size - nameSize, nameSize);
        }
        return at + prefix;
    }

    @Override
    void cut(int from, int to) {
        seek(from);
        int first = distance;
        seek(to);
        shiftTail(records() + distance, first - distance);
        move(fingerprints() + to, fingerprints() + count, from - to);
        move(sizes() + to, sizes() + count, from - to);
        count -= to - from;
        current = from;
        distance = first;
    }

    @Override
    final void seal() {
        resizeRows(count);
        super.seal();
    }

    @Override
    final void removeAll(int headerBytes) {
        super.removeAll(headerBytes);
        flags = 0;
        cells = 0;
        current = 0;
        distance = 0;
    }

    private boolean hasName(int index, Element name) {
        int from = afterValue(valueAt(index));
        int width = records() + distance + currentSize() - from;
        return name.isInteger()
                ? LittleEndian.signed(array, from, width) == name.integer()
                : name.matches(array, from, width);
    }

    /** Makes a record the current one. The count stands for the end of the last. */
    private void seek(int index) {
        if (index == current) {
            return;
        } else if (index == current + 1) {
            distance += currentSize();
        } else if ((flags & HAS_LONG_RECORDS) != 0) {
            walkTo(index);
        } else if (index > current) {
            distance += LittleEndian.sumOfBytes(array, sizes() + current, sizes() + index);
        } else {
            distance -= LittleEndian.sumOfBytes(array, sizes() + index, sizes() + current);
        }
        current = index;
    }

    private void walkTo(int index) {
        if (index < current) {
            current = 0;
            distance = 0;
        }
        for (; current < index; current++) {
            distance += currentSize();
        }
    }

    private int currentSize() {
        int size = cell(current);
        return size < LONG_RECORD ? size : LittleEndian.twoBytes(array, records() + distance);
    }

    private int cell(int index) {
        return array[sizes() + index] & 0xFF;
    }

    private void resizeRows(int newCells) {
        int added = newCells - cells;
        if (added > 0) {
            shiftTail(records(), 2 * added);
            move(sizes(), sizes() + count, added);
        } else if (added < 0) {
            move(sizes(), sizes() + count, added);
            shiftTail(records(), 2 * added);
        }
        cells = newCells;
    }

    private int fingerprints() {
        return start + HEADER_BYTES;
    }

    private int sizes() {
        return fingerprints() + cells;
    }

    private int records() {
        return sizes() + cells;
    }

    /** It needs no seed: names that all collide cost one walk of a small collection. */
    private static int fingerprint(Element name) {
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
