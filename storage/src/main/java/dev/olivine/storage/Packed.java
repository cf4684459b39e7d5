package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * An entry as one array: a header, the key, the value. The first byte is the header's length, and
 * so tells the three forms apart.
 *
 * <pre>
 * plain   2 | key length (1)
 * timed  10 | key length (1) | deadline (8)
 * wide   18 | unused (1)     | deadline (8) | key length (4) | value length (4)
 * </pre>
 *
 * A plain or timed value runs to the array's end. A wide one may be followed by zeros to grow into,
 * and always has room for a deadline, so that neither APPEND nor EXPIRE copies a large value.
 */
final class Packed {
    private static final byte PLAIN = 2;
    private static final byte TIMED = 10;
    private static final byte WIDE = 18;
    private static final int DEADLINE_AT = 2;
    private static final int KEY_LENGTH_AT = 10;
    private static final int VALUE_LENGTH_AT = 14;
    private static final int MAX_NARROW_KEY = 255;
    private static final int MAX_NARROW_VALUE = 512;
    private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;
    private static final int ARRAY_HEADER_BYTES = 16;

    /** The most that a key and its value can take together. */
    static final int MAX_BYTES = MAX_ARRAY - WIDE;

    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private Packed() {}

    static byte[] of(Bytes key, Bytes value, long deadline) {
        byte[] packed = blank(key, value.length(), 0, deadline);
        value.copyTo(packed, valueOffset(packed));
        return packed;
    }

    /** An entry whose value is all zeros, with up to {@code slack} more bytes to grow into. */
    static byte[] blank(Bytes key, int valueLength, int slack, long deadline) {
        byte[] packed;
        if (key.length() > MAX_NARROW_KEY || valueLength > MAX_NARROW_VALUE) {
            int needed = Math.addExact(WIDE + key.length(), valueLength);
            packed = new byte[needed + Math.min(slack, MAX_ARRAY - needed)];
            packed[0] = WIDE;
            INT.set(packed, KEY_LENGTH_AT, key.length());
            INT.set(packed, VALUE_LENGTH_AT, valueLength);
        } else {
            byte header = deadline == NO_DEADLINE ? PLAIN : TIMED;
            packed = new byte[header + key.length() + valueLength];
            packed[0] = header;
            packed[1] = (byte) key.length();
        }
        key.copyTo(packed, keyOffset(packed));
        setDeadline(packed, deadline);
        return packed;
    }

    static int keyOffset(byte[] packed) {
        return packed[0];
    }

    static int keyLength(byte[] packed) {
        return packed[0] == WIDE ? (int) INT.get(packed, KEY_LENGTH_AT) : packed[1] & 0xFF;
    }

    static boolean hasKey(byte[] packed, Bytes key) {
        return key.matches(packed, keyOffset(packed), keyLength(packed));
    }

    static int valueOffset(byte[] packed) {
        return keyOffset(packed) + keyLength(packed);
    }

    static int valueLength(byte[] packed) {
        return packed[0] == WIDE ? (int) INT.get(packed, VALUE_LENGTH_AT) : valueRoom(packed);
    }

    /** The longest value that this array can hold. */
    static int valueRoom(byte[] packed) {
        return packed.length - valueOffset(packed);
    }

    /** Lengthens the value, within its room, if it is shorter than {@code length}. */
    static void extendValue(byte[] packed, int length) {
        if (length > valueLength(packed)) {
            INT.set(packed, VALUE_LENGTH_AT, length);
        }
    }

    static long deadline(byte[] packed) {
        return packed[0] == PLAIN ? NO_DEADLINE : (long) LONG.get(packed, DEADLINE_AT);
    }

    static boolean canHold(byte[] packed, long deadline) {
        return packed[0] != PLAIN || deadline == NO_DEADLINE;
    }

    /** Stores a deadline that the entry {@link #canHold}. */
    static void setDeadline(byte[] packed, long deadline) {
        if (packed[0] != PLAIN) {
            LONG.set(packed, DEADLINE_AT, deadline);
        }
    }

    static long heapBytes(byte[] packed) {
        return (ARRAY_HEADER_BYTES + packed.length + 7L) & ~7L;
    }
}
