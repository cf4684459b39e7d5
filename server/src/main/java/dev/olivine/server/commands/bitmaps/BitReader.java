package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads a string's bits 64 at a time. Bits past the end of the string read as zero. */
final class BitReader {
    /** A big-endian view, so that the bits of a long are in the same order as in the string. */
    static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** For counting, where the order does not matter and reversing it would only cost time. */
    private static final VarHandle NATIVE_WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private BitReader() {}

    /** Returns the eight bytes that start at {@code index}. */
    static long word(Bytes value, long index) {
        if (index <= value.length() - Long.BYTES) {
            return (long) WORDS.get(value.array(), value.offset() + (int) index);
        }
        long word = 0;
        for (long at = index; at < value.length(); at++) {
            word |= (long) value.at((int) at) << (Long.SIZE - Byte.SIZE * (at - index + 1));
        }
        return word;
    }

    /**
     * Counts the ones from {@code first} to {@code last} inclusive, which must be in the string.
     */
    static int count(Bytes value, long first, long last) {
        int from = wordIndex(first);
        int to = wordIndex(last);
        int count = Long.bitCount(word(value, to) & upTo(last));
        byte[] array = value.array();
        for (int at = value.offset() + from, end = value.offset() + to;
                at < end;
                at += Long.BYTES) {
            count += Long.bitCount((long) NATIVE_WORDS.get(array, at));
        }
        return count - Long.bitCount(word(value, from) & ~onwardsFrom(first));
    }

    /** Returns the first one or zero bit from {@code first} to {@code last} inclusive, or -1. */
    static long find(Bytes value, boolean one, long first, long last) {
        long flip = one ? 0 : -1;
        int index = wordIndex(first);
        int to = wordIndex(last);
        long matches = (word(value, index) ^ flip) & onwardsFrom(first);
        while (matches == 0 && index < to) {
            index += Long.BYTES;
            if (value.at(index) == (flip & 0xFF)) {
                index = Math.min(lastOfRun(value, index) & -Long.BYTES, to);
            }
            matches = word(value, index) ^ flip;
        }
        long position = (long) index * Byte.SIZE + Long.numberOfLeadingZeros(matches);
        return position <= last ? position : -1;
    }

    /** Returns the index of the last byte in the run of equal bytes that starts at an index. */
    private static int lastOfRun(Bytes value, int index) {
        int from = value.offset() + index;
        int last = value.offset() + value.length() - 1;
        int change = Arrays.mismatch(value.array(), from, last, value.array(), from + 1, last + 1);
        return change < 0 ? value.length() - 1 : index + change;
    }

    /** Returns the index of the first byte of the 64-bit word that holds a bit. */
    private static int wordIndex(long bit) {
        return (int) (bit / Long.SIZE) * Long.BYTES;
    }

    private static long onwardsFrom(long bit) {
        return -1L >>> (bit % Long.SIZE);
    }

    private static long upTo(long bit) {
        return Long.MIN_VALUE >> (bit % Long.SIZE);
    }
}
