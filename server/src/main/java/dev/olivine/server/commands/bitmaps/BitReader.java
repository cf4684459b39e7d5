package dev.olivine.server.commands.bitmaps;

import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads a string's bits 64 at a time. Bits past the end of the string read as zero. */
final class BitReader {
    /** A big-endian view, so that the bits of a long are in the same order as in the string. */
    static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private BitReader() {}

    /** Returns the eight bytes that start at {@code index}. */
    static long word(Bytes value, long index) {
        if (index <= value.length() - Long.BYTES) {
            return (long) WORDS.get(value.array(), value.offset() + (int) index);
        }
        long word = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            word = word << Byte.SIZE | byteAt(value, index + i);
        }
        return word;
    }

    static int byteAt(Bytes value, long index) {
        return index < value.length() ? value.at((int) index) : 0;
    }

    /**
     * Counts the ones from {@code first} to {@code last} inclusive, which must be in the string.
     */
    static long count(Bytes value, long first, long last) {
        int from = wordIndex(first);
        int to = wordIndex(last);
        long count = Long.bitCount(word(value, to) & upTo(last));
        for (int index = from; index < to; index += Long.BYTES) {
            count += Long.bitCount((long) WORDS.get(value.array(), value.offset() + index));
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
            matches = word(value, index) ^ flip;
        }
        long position = (long) index * Byte.SIZE + Long.numberOfLeadingZeros(matches);
        return position <= last ? position : -1;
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
