package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * An entry as one array: a header, the key, the value. The first byte is the header's length, and
 * so tells the forms apart.
 *
 * <pre>
 * plain   6 | key length (1) | use (4)
 * timed  14 | key length (1) | use (4) | deadline (8)
 * wide   22 | kind (1)       | use (4) | deadline (8) | key length (4) | value length (4)
 * disk   34 | turn (1)       | use (4) | deadline (8) | key length (4) | value length (4)
 *           | address (8)    | CRC32C of the value (4)
 * </pre>
 *
 * A plain or timed value runs to the array's end. A wide one may be followed by zeros to grow into,
 * and always has room for a deadline, so that neither APPEND nor EXPIRE copies a large value.
 *
 * <p>A collection is wide, and its kind gives its type. Its value is its compact form, or its
 * number among the table's {@code LargeValueTable}. {@code AccessTracking} says what the use is.
 *
 * <p>A disk-backed value has, or is about to have, a copy on disk, and so is never edited in place.
 * The entry is <em>cold</em> if the array ends after the key.
 */
public final class EntryLayout {
    /** The deadline of an entry that does not expire. Real deadlines are not negative. */
    public static final long NO_DEADLINE = -1;

    private static final byte PLAIN = 6;
    private static final byte TIMED = 14;
    private static final byte WIDE = 22;
    private static final byte DISK_BACKED = 34;
    private static final int TURN_AT = 1;
    private static final int KIND_AT = 1;
    private static final int USE_AT = 2;
    private static final int DEADLINE_AT = 6;
    private static final int KEY_LENGTH_AT = 14;
    private static final int VALUE_LENGTH_AT = 18;
    private static final int ADDRESS_AT = 22;
    private static final int CHECKSUM_AT = 30;
    private static final int HAS_BODY = 0x10;
    private static final List<ValueType> TYPES = List.of(ValueType.values());
    private static final int MAX_NARROW_KEY = 255;
    private static final int MAX_NARROW_VALUE = 512;
    private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;
    private static final int ARRAY_HEADER_BYTES = 16;

    /** The most that a key and its value can take together. */
    public static final int MAX_BYTES = MAX_ARRAY - DISK_BACKED;

    /** A shorter value stays in memory, because its location would take nearly as much. */
    public static final int MIN_DISK_BACKED_BYTES = 64;

    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private EntryLayout() {}

    public static byte[] of(Bytes key, Bytes value, long deadline) {
        byte[] packed = blank(key, value.length(), 0, deadline);
        value.copyTo(packed, valueOffset(packed));
        return packed;
    }

    /**
     * Returns an entry whose value is all zeros, with up to {@code slack} more bytes to grow into.
     */
    public static byte[] blank(Bytes key, int valueLength, int slack, long deadline) {
        byte[] packed;
        if (key.length() > MAX_NARROW_KEY || valueLength > MAX_NARROW_VALUE) {
            packed = wide(key, valueLength, slack);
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

    public static byte[] small(Bytes key, ValueType type, Bytes compact, long deadline) {
        byte[] packed = new byte[marginFor(key) + compact.length()];
        compact.copyTo(packed, marginFor(key));
        return wrap(key, type, packed, deadline);
    }

    /** Returns the size of the header and key, which come before a collection's value. */
    public static int marginFor(Bytes key) {
        return WIDE + key.length();
    }

    /**
     * Turns a new collection's array into its entry. It must have the {@link #marginFor} its key.
     */
    public static byte[] wrap(Bytes key, ValueType type, byte[] array, long deadline) {
        return collection(array, key, kindOf(type), deadline);
    }

    /**
     * Makes the entry of a large value.
     *
     * @param moduleName the name of a module value's type, or empty. It is kept here because the
     *     entries that a search finds come without their large values.
     */
    public static byte[] large(
            Bytes key, ValueType type, int bodyNumber, Bytes moduleName, long deadline) {
        byte[] packed = new byte[marginFor(key) + Integer.BYTES + moduleName.length()];
        moduleName.copyTo(packed, marginFor(key) + Integer.BYTES);
        INT.set(packed, marginFor(key), bodyNumber);
        return collection(packed, key, kindOf(type) | HAS_BODY, deadline);
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves the heap.
    private static int kindOf(ValueType type) {
        return type.ordinal();
    }

    private static byte[] collection(byte[] packed, Bytes key, int kind, long deadline) {
        markWide(packed, key, packed.length - marginFor(key));
        packed[KIND_AT] = (byte) kind;
        key.copyTo(packed, WIDE);
        setDeadline(packed, deadline);
        return packed;
    }

    private static byte[] wide(Bytes key, int valueLength, int slack) {
        int needed = Math.addExact(WIDE + key.length(), valueLength);
        byte[] packed = new byte[needed + Math.min(slack, MAX_ARRAY - needed)];
        markWide(packed, key, valueLength);
        return packed;
    }

    private static void markWide(byte[] packed, Bytes key, int valueLength) {
        packed[0] = WIDE;
        INT.set(packed, KEY_LENGTH_AT, key.length());
        INT.set(packed, VALUE_LENGTH_AT, valueLength);
    }

    public static boolean isString(byte[] packed) {
        return packed[0] != WIDE || packed[KIND_AT] == 0;
    }

    public static ValueType type(byte[] packed) {
        return isString(packed) ? ValueType.STRING : TYPES.get(packed[KIND_AT] & ~HAS_BODY);
    }

    public static boolean hasBody(byte[] packed) {
        return packed[0] == WIDE && (packed[KIND_AT] & HAS_BODY) != 0;
    }

    public static int bodyNumber(byte[] packed) {
        return (int) INT.get(packed, valueOffset(packed));
    }

    public static Bytes moduleName(byte[] packed) {
        return value(packed).slice(Integer.BYTES, valueLength(packed));
    }

    public static int use(byte[] packed) {
        return (int) INT.get(packed, USE_AT);
    }

    public static void setUse(byte[] packed, int use) {
        INT.set(packed, USE_AT, use);
    }

    /** Makes a disk-backed entry. If the value has an address already, the entry leaves it out. */
    public static byte[] diskBacked(Bytes key, Bytes value, long deadline, long address) {
        boolean cold = address != ValueLocation.NO_ADDRESS;
        byte[] packed = new byte[DISK_BACKED + key.length() + (cold ? 0 : value.length())];
        packed[0] = DISK_BACKED;
        setDeadline(packed, deadline);
        INT.set(packed, KEY_LENGTH_AT, key.length());
        INT.set(packed, VALUE_LENGTH_AT, value.length());
        setAddress(packed, address);
        INT.set(packed, CHECKSUM_AT, ValueLocation.checksumOf(value));
        key.copyTo(packed, DISK_BACKED);
        if (!cold) {
            value.copyTo(packed, valueOffset(packed));
        }
        return packed;
    }

    public static byte[] withoutValue(byte[] diskBacked) {
        byte[] cold = Arrays.copyOf(diskBacked, valueOffset(diskBacked));
        setTurnOfLastRead(cold, 0);
        return cold;
    }

    public static byte[] withValue(byte[] cold, Bytes value) {
        byte[] diskBacked = Arrays.copyOf(cold, cold.length + value.length());
        value.copyTo(diskBacked, cold.length);
        return diskBacked;
    }

    public static Bytes key(byte[] packed) {
        return new Bytes(packed, keyOffset(packed), keyLength(packed));
    }

    public static int keyOffset(byte[] packed) {
        return packed[0];
    }

    public static int keyLength(byte[] packed) {
        return packed[0] >= WIDE ? (int) INT.get(packed, KEY_LENGTH_AT) : packed[1] & 0xFF;
    }

    static boolean hasKey(byte[] packed, Bytes key) {
        return key.matches(packed, keyOffset(packed), keyLength(packed));
    }

    public static int compareKey(byte[] packed, Bytes key) {
        int from = keyOffset(packed);
        return Arrays.compareUnsigned(
                packed,
                from,
                from + keyLength(packed),
                key.array(),
                key.offset(),
                key.offset() + key.length());
    }

    /** Returns the value of an entry that is not cold. */
    public static Bytes value(byte[] packed) {
        return new Bytes(packed, valueOffset(packed), valueLength(packed));
    }

    public static int valueOffset(byte[] packed) {
        return keyOffset(packed) + keyLength(packed);
    }

    public static int valueLength(byte[] packed) {
        return packed[0] >= WIDE ? (int) INT.get(packed, VALUE_LENGTH_AT) : valueCapacity(packed);
    }

    /** Returns whether the value can be written to in place, up to {@code end}. */
    public static boolean canPatch(byte[] packed, int end) {
        // Growing in place must not make an entry warm unnoticed.
        return isString(packed)
                && !isDiskBacked(packed)
                && end <= valueCapacity(packed)
                && (end < MIN_DISK_BACKED_BYTES || isWarm(packed));
    }

    /** Returns the longest value that this array can hold. */
    private static int valueCapacity(byte[] packed) {
        return packed.length - valueOffset(packed);
    }

    /** Lengthens the value, within its room, if it is shorter than {@code length}. */
    public static void extendValue(byte[] packed, int length) {
        if (length > valueLength(packed)) {
            INT.set(packed, VALUE_LENGTH_AT, length);
        }
    }

    public static long deadline(byte[] packed) {
        return packed[0] == PLAIN ? NO_DEADLINE : (long) LONG.get(packed, DEADLINE_AT);
    }

    public static boolean endsBefore(byte[] packed, long time) {
        long deadline = deadline(packed);
        return deadline != NO_DEADLINE && deadline < time;
    }

    public static boolean canHold(byte[] packed, long deadline) {
        return packed[0] != PLAIN || deadline == NO_DEADLINE;
    }

    /** Stores a deadline that the entry {@link #canHold}. */
    public static void setDeadline(byte[] packed, long deadline) {
        if (packed[0] != PLAIN) {
            LONG.set(packed, DEADLINE_AT, deadline);
        }
    }

    public static boolean isDiskBacked(byte[] packed) {
        return packed[0] == DISK_BACKED;
    }

    public static boolean isCold(byte[] packed) {
        return isDiskBacked(packed) && valueCapacity(packed) == 0;
    }

    /** Returns whether the value is in memory, and long enough to be worth dropping. */
    public static boolean isWarm(byte[] packed) {
        return isString(packed) && !isCold(packed) && valueLength(packed) >= MIN_DISK_BACKED_BYTES;
    }

    public static long address(byte[] packed) {
        return isDiskBacked(packed)
                ? (long) LONG.get(packed, ADDRESS_AT)
                : ValueLocation.NO_ADDRESS;
    }

    public static void setAddress(byte[] diskBacked, long address) {
        LONG.set(diskBacked, ADDRESS_AT, address);
    }

    public static ValueLocation location(byte[] diskBacked) {
        return new ValueLocation(
                address(diskBacked),
                valueLength(diskBacked),
                (int) INT.get(diskBacked, CHECKSUM_AT));
    }

    /** Returns the {@link ClockHand#turn} in which a cold value was last read, or 0. */
    public static int turnOfLastRead(byte[] cold) {
        return cold[TURN_AT] & 0xFF;
    }

    public static void setTurnOfLastRead(byte[] cold, int turn) {
        cold[TURN_AT] = (byte) turn;
    }

    public static long heapBytes(byte[] packed) {
        return (ARRAY_HEADER_BYTES + packed.length + 7L) & ~7L;
    }
}
