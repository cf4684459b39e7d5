package dev.olivine.storage.compact;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes numbers of one to eight bytes. */
final class LittleEndian {
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndian() {}

    /** Reads eight bytes. The caller must ignore those that lie beyond its own value. */
    static long word(byte[] array, int at) {
        return at <= array.length - Long.BYTES ? (long) WORDS.get(array, at) : lastWord(array, at);
    }

    /** Reads the first one to eight bytes of a word, and leaves the others zero. */
    static long unsigned(byte[] array, int at, int width) {
        return word(array, at) & (-1L >>> (Long.SIZE - Byte.SIZE * width));
    }

    static long signed(byte[] array, int at, int width) {
        int unused = Long.SIZE - Byte.SIZE * width;
        return word(array, at) << unused >> unused;
    }

    static int twoBytes(byte[] array, int at) {
        return (array[at] & 0xFF) | (array[at + 1] & 0xFF) << Byte.SIZE;
    }

    /** Returns the fewest bytes that hold a signed number. */
    static int widthOf(long value) {
        return (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
    }

    static void putTwoBytes(byte[] array, int at, int value) {
        array[at] = (byte) value;
        array[at + 1] = (byte) (value >> Byte.SIZE);
    }

    /** Writes a number's lowest bytes, and returns the offset after them. */
    static int put(byte[] array, int at, long value, int width) {
        if (width == Long.BYTES) {
            WORDS.set(array, at, value);
        } else {
            for (int i = 0; i < width; i++) {
                array[at + i] = (byte) (value >> (Byte.SIZE * i));
            }
        }
        return at + width;
    }

    private static long lastWord(byte[] array, int at) {
        long word = 0;
        for (int i = array.length - 1; i >= at; i--) {
            word = word << Byte.SIZE | (array[i] & 0xFF);
        }
        return word;
    }
}
