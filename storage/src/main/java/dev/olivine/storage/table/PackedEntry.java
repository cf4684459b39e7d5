package dev.olivine.storage.table;

import static dev.olivine.storage.table.EntryLayout.DISK_BACKED;
import static dev.olivine.storage.table.EntryLayout.DISK_BYTES;
import static dev.olivine.storage.table.EntryLayout.FIXED_BYTES;
import static dev.olivine.storage.table.EntryLayout.HAS_BODY;
import static dev.olivine.storage.table.EntryLayout.HAS_USE;
import static dev.olivine.storage.table.EntryLayout.MAX_SHORT_LENGTH;
import static dev.olivine.storage.table.EntryLayout.MIN_DISK_BACKED_BYTES;
import static dev.olivine.storage.table.EntryLayout.NO_DEADLINE;
import static dev.olivine.storage.table.EntryLayout.TIMED;
import static dev.olivine.storage.table.EntryLayout.TYPE_MASK;
import static dev.olivine.storage.table.EntryLayout.TYPE_SHIFT;
import static dev.olivine.storage.table.EntryLayout.WIDE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactHash;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A view of the entry that starts at an index of an array, in the {@link EntryLayout}. A view into
 * a slab is valid only under its shard's lock, and until that entry is next changed.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record PackedEntry(byte[] array, int at) {
    static final int FLAGS_AT = 1;
    static final int KEY_LENGTH_AT = 2;
    private static final int VALUE_LENGTH_AT = 3;
    private static final int TURN_AT = KEY_LENGTH_AT;
    private static final int COLD_AT = VALUE_LENGTH_AT;

    /** A block is kept for a value that leaves up to this much of it, or a quarter, unused. */
    private static final int MAX_SPARE_BYTES = 23;

    private static final int COMPACT_HASH = EntryLayout.kindOf(ValueType.HASH) & TYPE_MASK;
    private static final ValueType[] TYPES = ValueType.values();
    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    public Bytes key() {
        return new Bytes(array, keyOffset(), keyLength());
    }

    public int keyOffset() {
        return at + EntryLayout.headerBytes(flags());
    }

    public int keyLength() {
        return has(WIDE) ? (int) INT.get(array, wideAt()) : array[at + KEY_LENGTH_AT] & 0xFF;
    }

    boolean hasKey(Bytes key) {
        return key.matches(array, keyOffset(), keyLength());
    }

    /** Below zero if this entry's key comes before the other, by unsigned bytes. */
    public int compareKey(Bytes other) {
        return key().compareTo(other);
    }

    /** Returns the value of an entry that is not cold. */
    public Bytes value() {
        return new Bytes(array, valueOffset(), valueLength());
    }

    public int valueOffset() {
        return keyOffset() + keyLength();
    }

    public int valueLength() {
        return has(WIDE)
                ? (int) INT.get(array, wideAt() + Integer.BYTES)
                : array[at + VALUE_LENGTH_AT] & 0xFF;
    }

    public ValueType type() {
        return TYPES[(flags() & TYPE_MASK) >>> TYPE_SHIFT];
    }

    public boolean isString() {
        return !has(TYPE_MASK);
    }

    public boolean isCompactHash() {
        return (flags() & (TYPE_MASK | HAS_BODY)) == COMPACT_HASH;
    }

    /** Returns the earliest deadline among the fields of a compact hash. Other values have none. */
    public long fieldDeadline() {
        return isCompactHash()
                ? CompactHash.earliestDeadline(array, valueOffset(), valueLength())
                : NO_DEADLINE;
    }

    public boolean hasBody() {
        return has(HAS_BODY);
    }

    public int bodyNumber() {
        return (int) INT.get(array, valueOffset());
    }

    public Bytes moduleName() {
        return value().slice(Integer.BYTES, valueLength());
    }

    public int use() {
        return (int) INT.get(array, at + FIXED_BYTES);
    }

    public void setUse(int use) {
        INT.set(array, at + FIXED_BYTES, use);
    }

    public long deadline() {
        return has(TIMED) ? (long) LONG.get(array, deadlineAt()) : NO_DEADLINE;
    }

    /** Returns the earlier of its own deadline and its fields'. It must have one or the other. */
    long nextDeadline() {
        long own = deadline();
        long field = fieldDeadline();
        return own == NO_DEADLINE || field == NO_DEADLINE
                ? Math.max(own, field)
                : Math.min(own, field);
    }

    public boolean endsBefore(long time) {
        long deadline = deadline();
        return deadline != NO_DEADLINE && deadline < time;
    }

    public boolean canHold(long deadline) {
        return has(TIMED) || deadline == NO_DEADLINE;
    }

    /** Stores a deadline that the entry {@link #canHold}. */
    public void setDeadline(long deadline) {
        if (has(TIMED)) {
            LONG.set(array, deadlineAt(), deadline);
        }
    }

    /** Returns whether the block suits an entry of this kind and length, in place of this one. */
    public boolean canBecome(int kind, int valueLength, long deadline) {
        return canBecome(kind, valueLength, deadline, false);
    }

    /**
     * The same, with a choice of how much may be left unused.
     *
     * @param roomy whether that may be three quarters of the block
     */
    public boolean canBecome(int kind, int valueLength, long deadline, boolean roomy) {
        return (flags() & ~(TIMED | WIDE)) == kind
                && canHold(deadline)
                && suits(valueLength, roomy);
    }

    /** As {@link #canBecome}, for a value that changes only its length. */
    public boolean suits(int valueLength, boolean roomy) {
        int capacity = capacity();
        int spare = at + capacity - valueOffset() - valueLength;
        return (valueLength <= MAX_SHORT_LENGTH || has(WIDE))
                && spare >= 0
                && spare <= Math.max(MAX_SPARE_BYTES, capacity / 4 * (roomy ? 3 : 1));
    }

    /** Gives the value a length that it {@link #canBecome}. Added bytes may hold anything. */
    public void setValueLength(int length) {
        if (has(WIDE)) {
            INT.set(array, wideAt() + Integer.BYTES, length);
        } else {
            array[at + VALUE_LENGTH_AT] = (byte) length;
        }
    }

    /** Copies bytes into the value at an offset. */
    public void write(int offset, Bytes bytes) {
        bytes.copyTo(array, valueOffset() + offset);
    }

    public boolean isDiskBacked() {
        return has(DISK_BACKED);
    }

    public boolean isCold() {
        return isDiskBacked() && array[at + COLD_AT] != 0;
    }

    /**
     * Returns whether the value is a string in this entry, and long enough to be worth dropping.
     */
    public boolean isWarm() {
        return isString() && !isCold() && valueLength() >= MIN_DISK_BACKED_BYTES;
    }

    public long diskAddress() {
        return isDiskBacked()
                ? (long) LONG.get(array, keyOffset() - DISK_BYTES)
                : ValueLocation.NO_ADDRESS;
    }

    /** Sets where a disk-backed value lies. */
    public void setDiskAddress(long address) {
        LONG.set(array, keyOffset() - DISK_BYTES, address);
    }

    /** Returns where a disk-backed value lies. */
    public ValueLocation location() {
        return new ValueLocation(
                diskAddress(), valueLength(), (int) INT.get(array, keyOffset() - Integer.BYTES));
    }

    /** Returns the {@link ClockHand#turn} in which a cold value was last read, or 0. */
    public int turnOfLastRead() {
        return array[at + TURN_AT] & 0xFF;
    }

    public void setTurnOfLastRead(int turn) {
        array[at + TURN_AT] = (byte) turn;
    }

    /** Returns the heap that the entry's block takes. */
    public long heapBytes() {
        return array[at] == 0 ? CopyOnWriteArrays.heapBytes(array) : capacity();
    }

    /** Returns a copy in an array of its own. */
    public PackedEntry copy() {
        PackedEntry copy = new PackedEntry(new byte[length()], 0);
        copyTo(copy);
        return copy;
    }

    /** Returns whether it has an array to itself, which is never used for another entry. */
    public boolean isLone() {
        return array[at] == 0;
    }

    /** Returns an entry that stays as this one is, once this one has been freed. */
    public PackedEntry outlastingFree() {
        return isLone() ? this : copy();
    }

    /** Returns the bytes that it uses of its block. */
    int length() {
        return valueOffset() - at + (isCold() ? 0 : valueLength());
    }

    /** Copies all but the size class, which belongs to the block. */
    void copyTo(PackedEntry target) {
        System.arraycopy(array, at + 1, target.array, target.at + 1, length() - 1);
    }

    void format(int flags, Bytes key, int valueLength, long deadline) {
        array[at + FLAGS_AT] = (byte) flags;
        if (has(WIDE)) {
            INT.set(array, wideAt(), key.length());
        } else {
            array[at + KEY_LENGTH_AT] = (byte) key.length();
        }
        setValueLength(valueLength);
        setDeadline(deadline);
        key.copyTo(array, keyOffset());
    }

    void setBody(int number, Bytes moduleName) {
        INT.set(array, valueOffset(), number);
        write(Integer.BYTES, moduleName);
    }

    void setDiskFields(long address, int checksum, boolean cold) {
        setDiskAddress(address);
        INT.set(array, keyOffset() - Integer.BYTES, checksum);
        setTurnOfLastRead(0);
        array[at + COLD_AT] = (byte) (cold ? 1 : 0);
    }

    private int capacity() {
        return array[at] == 0 ? array.length : SizeClasses.bytes(array[at]);
    }

    private int flags() {
        return array[at + FLAGS_AT] & 0xFF;
    }

    private boolean has(int flag) {
        return (flags() & flag) != 0;
    }

    private int deadlineAt() {
        return at + FIXED_BYTES + (flags() & HAS_USE);
    }

    private int wideAt() {
        return deadlineAt() + (flags() & TIMED);
    }
}
