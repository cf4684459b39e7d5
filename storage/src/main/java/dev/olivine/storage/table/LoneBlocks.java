package dev.olivine.storage.table;

import java.util.Arrays;

/** The blocks of a {@link SlabAllocator} that have an array each, by number. */
final class LoneBlocks {
    private static final byte[] VACANT = {};

    private byte[][] arrays = {};
    private int[] vacantNumbers = {};
    private int vacant;
    private int numbersUsed;
    private long blockBytes;

    /** Returns a row of the same arrays. */
    LoneBlocks copy() {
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

    int add(byte[] array) {
        int number = vacant > 0 ? vacantNumbers[--vacant] : numbersUsed++;
        if (number == arrays.length) {
            arrays = Arrays.copyOf(arrays, number + number / 2 + 2);
            vacantNumbers = new int[arrays.length];
        }
        arrays[number] = array;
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
