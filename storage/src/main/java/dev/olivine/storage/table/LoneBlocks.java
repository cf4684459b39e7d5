package dev.olivine.storage.table;

import java.util.Arrays;
import java.util.BitSet;

/** The blocks of a {@link SlabAllocator} that have an array each, by number. */
final class LoneBlocks {
    private static final byte[] VACANT = {};

    private byte[][] arrays = {};
    private int[] vacantNumbers = {};
    private int vacant;
    private int numbersUsed;
    private long blockBytes;

    /** The numbers of the arrays that no copy of this row has. */
    private final BitSet addedSinceCopy = new BitSet();

    /** Returns a row of the same arrays. */
    LoneBlocks copy() {
        addedSinceCopy.clear();
        LoneBlocks copy = new LoneBlocks();
        copy.arrays = arrays.clone();
        copy.vacantNumbers = vacantNumbers.clone();
        copy.vacant = vacant;
        copy.numbersUsed = numbersUsed;
        copy.blockBytes = blockBytes;
        return copy;
    }

    long heapBytes() {
        return blockBytes + 2L * Integer.BYTES * arrays.length;
    }

    byte[] get(int number) {
        return arrays[number];
    }

    boolean wasCopied(int number) {
        return !addedSinceCopy.get(number);
    }

    int add(byte[] array) {
        int number = vacant > 0 ? vacantNumbers[--vacant] : numbersUsed++;
        if (number == arrays.length) {
            arrays = Arrays.copyOf(arrays, number + number / 2 + 2);
            vacantNumbers = new int[arrays.length];
        }
        arrays[number] = array;
        addedSinceCopy.set(number);
        blockBytes += CopyOnWriteArrays.heapBytes(array);
        return number;
    }

    /** Lets go of an array, and returns it. */
    byte[] remove(int number) {
        byte[] array = arrays[number];
        arrays[number] = VACANT;
        vacantNumbers[vacant++] = number;
        blockBytes -= CopyOnWriteArrays.heapBytes(array);
        return array;
    }
}
