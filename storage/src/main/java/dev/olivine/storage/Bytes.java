package dev.olivine.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** A view of a range of an array. It copies nothing, so it shows any later change to the array. */
public sealed class Bytes implements Comparable<Bytes> permits Key {
    public static final Bytes EMPTY = of(new byte[0]);

    /** An odd number with well-mixed bits: 2^64 over the golden ratio. */
    private static final long HASH_MULTIPLIER = 0x9E37_79B9_7F4A_7C15L;

    private static final int MAX_SHORT_BYTES = 3 * Long.BYTES;
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] array;
    private final int offset;
    private final int length;

    public Bytes(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    public static Bytes of(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    /** Encodes each character as one byte (ISO 8859-1). */
    public static Bytes of(String text) {
        return of(text.getBytes(ISO_8859_1));
    }

    public final byte[] array() {
        return array;
    }

    public final int offset() {
        return offset;
    }

    public final int length() {
        return length;
    }

    /** Returns the byte at an index, from 0 to 255. */
    public final int at(int index) {
        return array[offset + index] & 0xFF;
    }

    public final Bytes slice(int from, int to) {
        Objects.checkFromToIndex(from, to, length);
        return new Bytes(array, offset + from, to - from);
    }

    public final byte[] toArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    public final void copyTo(byte[] target, int at) {
        System.arraycopy(array, offset, target, at, length);
    }

    public final boolean matches(byte[] other, int from, int count) {
        return count == length && areEqual(array, offset, other, from, count);
    }

    /** Orders by unsigned bytes. */
    @Override
    public final int compareTo(Bytes other) {
        int common = Math.min(length, other.length);
        if (common > MAX_SHORT_BYTES || !hasWordAfter(common) || !other.hasWordAfter(common)) {
            return Arrays.compareUnsigned(
                    array,
                    offset,
                    offset + length,
                    other.array,
                    other.offset,
                    other.offset + other.length);
        }
        // Short names are compared a word at a time, and bytes beyond either's end are ignored.
        int same = 0;
        for (int step = Long.BYTES; step == Long.BYTES && same < common; same += step) {
            long differences =
                    longAt(array, offset + same) ^ longAt(other.array, other.offset + same);
            step = Long.numberOfTrailingZeros(differences) / Byte.SIZE;
        }
        return same < common ? at(same) - other.at(same) : length - other.length;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Bytes that && matches(that.array, that.offset, that.length);
    }

    @Override
    public final int hashCode() {
        int hash = length;
        int at = offset;
        for (int end = offset + length - Long.BYTES; at <= end; at += Long.BYTES) {
            hash = Long.hashCode((hash + longAt(array, at)) * HASH_MULTIPLIER);
        }
        for (; at < offset + length; at++) {
            hash = 31 * hash + array[at];
        }
        return hash;
    }

    /** Decodes each byte as one character (ISO 8859-1). */
    @Override
    public final String toString() {
        return new String(array, offset, length, ISO_8859_1);
    }

    /**
     * Compares two ranges of one length. Most keys and names are short, and a few reads that may
     * overlap cover those with no loop and no call.
     */
    static boolean areEqual(byte[] a, int aFrom, byte[] b, int bFrom, int count) {
        if (count < Integer.BYTES || count > MAX_SHORT_BYTES) {
            return Arrays.equals(a, aFrom, aFrom + count, b, bFrom, bFrom + count);
        } else if (count < Long.BYTES) {
            int last = count - Integer.BYTES;
            return intAt(a, aFrom) == intAt(b, bFrom)
                    && intAt(a, aFrom + last) == intAt(b, bFrom + last);
        }
        int last = count - Long.BYTES;
        return longAt(a, aFrom + last) == longAt(b, bFrom + last)
                && longAt(a, aFrom + last / 2) == longAt(b, bFrom + last / 2)
                && longAt(a, aFrom) == longAt(b, bFrom);
    }

    private boolean hasWordAfter(int index) {
        return offset + index <= array.length - Long.BYTES;
    }

    private static int intAt(byte[] array, int at) {
        return (int) INTS.get(array, at);
    }

    private static long longAt(byte[] array, int at) {
        return (long) LONGS.get(array, at);
    }
}
