package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;

import java.util.Arrays;

/**
 * A small set of integers in ascending order. All have the width of the widest that it has held,
 * from one to eight bytes, and the flags hold that width.
 */
public final class IntegerSet extends CompactMembers {
    private static final int WIDTH_MASK = 0x0F;
    private static final int MAX_FILTER_WORDS = 64;
    private static final long MIXER = 0x9E37_79B9_7F4A_7C15L;

    /** Returns whether a stored set has this encoding. An absent one starts with it. */
    public static boolean encodes(Bytes stored) {
        return stored.length() == 0 || (stored.at(FLAGS_AT) & WIDTH_MASK) != 0;
    }

    /** Returns whether one more integer fits, however wide it makes the others. */
    public boolean hasRoom() {
        return HEADER_BYTES + (count + 1) * Long.BYTES <= MAX_BYTES;
    }

    @Override
    public int find(Element name) {
        if (!name.isInteger()) {
            return -1;
        }
        int index = countBelow(name.integer());
        return index < count && get(index) == name.integer() ? index : -1;
    }

    @Override
    public void readName(int index, Element name) {
        name.set(get(index));
    }

    /** Returns whether the integer is new. */
    public boolean add(long value) {
        int index = count == 0 || get(count - 1) < value ? count : countBelow(value);
        if (index < count && get(index) == value) {
            return false;
        }
        int width = Math.max(flags, LittleEndian.widthOf(value));
        beginEdit(HEADER_BYTES + (count + 1) * width - length);
        if (width > flags) {
            widen(width);
        }
        shiftTail(offsetOf(index), width);
        LittleEndian.put(array, offsetOf(index), value, width);
        count++;
        endEdit();
        return true;
    }

    /**
     * Returns the indexes of the integers that another set has too. A plain merge would mispredict
     * half of its steps, so a filter of bits first rules most integers out, with no branch.
     */
    public int[] indexesSharedWith(IntegerSet other) {
        long[] filter =
                new long[Math.min(Integer.highestOneBit(other.count | 1), MAX_FILTER_WORDS)];
        for (int index = 0; index < other.count; index++) {
            int bit = filterBit(other.get(index));
            filter[(bit >>> 6) & (filter.length - 1)] |= 1L << bit;
        }
        int[] indexes = new int[count];
        int likely = 0;
        for (int index = 0; index < count; index++) {
            int bit = filterBit(get(index));
            indexes[likely] = index;
            likely += (int) (filter[(bit >>> 6) & (filter.length - 1)] >>> bit) & 1;
        }
        int found = 0;
        for (int i = 0, otherIndex = 0; i < likely; i++) {
            long value = get(indexes[i]);
            while (otherIndex < other.count - 1 && other.get(otherIndex) < value) {
                otherIndex++;
            }
            indexes[found] = indexes[i];
            found += other.get(otherIndex) == value ? 1 : 0;
        }
        return Arrays.copyOf(indexes, found);
    }

    @Override
    ValueType type() {
        return ValueType.SET;
    }

    @Override
    void cut(int from, int to) {
        shiftTail(offsetOf(to), (from - to) * flags);
        count -= to - from;
    }

    private long get(int index) {
        return LittleEndian.signed(array, offsetOf(index), flags);
    }

    private int offsetOf(int index) {
        return start + HEADER_BYTES + index * flags;
    }

    private int countBelow(long value) {
        // The steps depend only on the count, so the processor has no branch to mispredict. Each
        // makes three reads at once, which halves the number of steps that wait for one another.
        int low = 0;
        int span = count;
        for (int quarter = span >> 2; quarter > 0; quarter = span >> 2) {
            int last = low + quarter - 1;
            int below =
                    oneIfBelow(last, value)
                            + oneIfBelow(last + quarter, value)
                            + oneIfBelow(last + 2 * quarter, value);
            low += below * quarter;
            span -= 3 * quarter;
        }
        int below = 0;
        for (int index = low; index < low + span; index++) {
            below += oneIfBelow(index, value);
        }
        return low + below;
    }

    private int oneIfBelow(int index, long value) {
        return get(index) < value ? 1 : 0;
    }

    private static int filterBit(long value) {
        return (int) ((value * MIXER) >>> 52);
    }

    private void widen(int width) {
        for (int index = count - 1; index >= 0; index--) {
            LittleEndian.put(array, start + HEADER_BYTES + index * width, get(index), width);
        }
        flags = width;
        length = HEADER_BYTES + count * width;
    }
}
