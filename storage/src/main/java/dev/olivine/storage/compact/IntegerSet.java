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

    /** Returns the indexes of the integers that another set has too. */
    public int[] indexesSharedWith(IntegerSet other) {
        int[] indexes = new int[Math.min(count, other.count)];
        int found = 0;
        for (int index = 0, otherIndex = 0; index < count && otherIndex < other.count; ) {
            // Which set is behind is a coin toss, so the steps are computed without a branch.
            long mine = get(index);
            long its = other.get(otherIndex);
            int step = 1 - oneIfBelow(its, mine);
            int otherStep = 1 - oneIfBelow(mine, its);
            indexes[found] = index;
            found += step & otherStep;
            index += step;
            otherIndex += otherStep;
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
        if (count == 0) {
            return 0;
        }
        // The steps depend only on the count, so the processor has no branch to mispredict.
        int low = 0;
        for (int span = count; span > 1; span -= span / 2) {
            low += get(low + span / 2 - 1) < value ? span / 2 : 0;
        }
        return get(low) < value ? low + 1 : low;
    }

    /** The sign of a difference, corrected for its overflow. */
    private static int oneIfBelow(long a, long b) {
        long difference = a - b;
        return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> (Long.SIZE - 1));
    }

    private void widen(int width) {
        for (int index = count - 1; index >= 0; index--) {
            LittleEndian.put(array, start + HEADER_BYTES + index * width, get(index), width);
        }
        flags = width;
        length = HEADER_BYTES + count * width;
    }
}
