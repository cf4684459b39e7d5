package dev.olivine.storage.compact;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes numbers of one to eight bytes. */
final class LittleEndian {
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final long EVEN_BYTES = 0x00FF_00FF_00FF_00FFL;
    private static final long SUM_OF_LANES = 0x0001_0001_0001_0001L;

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

    /** Adds one or more unsigned bytes, eight at a time in four lanes. The sum must fit 16 bits. */
    static int sumOfBytes(byte[] array, int from, int to) {
        int at = from;
        long lanes = 0;
        for (; to - at > Long.BYTES; at += Long.BYTES) {
            lanes += inLanes(word(array, at));
        }
        lanes += inLanes(unsigned(array, at, to - at));
        return (int) ((lanes * SUM_OF_LANES) >>> (Long.SIZE - Short.SIZE));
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

    private static long inLanes(long bytes) {
        return (bytes & EVEN_BYTES) + ((bytes >>> Byte.SIZE) & EVEN_BYTES);
    }

    private static long lastWord(byte[] array, int at) {
        long word = 0;
        for (int i = array.length - 1; i >= at; i--) {
            word = word << Byte.SIZE | (array[i] & 0xFF);
        }
        return word;
    }
}
