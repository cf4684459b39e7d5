package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * Divides a table's keys between its array and its hash part. The array gets the largest power of
 * two that would be more than half full. Scripts see that rule of Lua 5.1 in the length of a table
 * with holes.
 */
final class ArraySizing {
    /** An array has at most two to the power of this many slots. */
    static final int MAX_BITS = 26;

    private static final int[] NO_INDEXES = {};

    /** At index n, how many keys would first fit in an array of 2^n slots. */
    private int[] keysByBits = NO_INDEXES;

    private int keys;
    private int arraySlots;
    private int arrayKeys;

    void count(@Nullable Object key) {
        if (key instanceof Double number && number == number.intValue()) {
            countIndex(number.intValue());
        } else {
            keys++;
        }
    }

    void countIndex(int index) {
        keys++;
        if (index >= 1 && index <= 1 << MAX_BITS) {
            if (keysByBits.length == 0) {
                keysByBits = new int[MAX_BITS + 1];
            }
            keysByBits[Integer.SIZE - Integer.numberOfLeadingZeros(index - 1)]++;
        }
    }

    /** Decides, once every key is counted. */
    void decide() {
        int fitting = 0;
        for (int bits = 0; bits < keysByBits.length && (1 << bits) / 2 < keys; bits++) {
            fitting += keysByBits[bits];
            if (fitting > (1 << bits) / 2) {
                arraySlots = 1 << bits;
                arrayKeys = fitting;
            }
        }
    }

    int arraySlots() {
        return arraySlots;
    }

    int hashKeys() {
        return keys - arrayKeys;
    }
}
