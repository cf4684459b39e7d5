package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

/**
 * Lays out new entries. An entry is a header, the key and the value, in one block.
 *
 * <pre>
 * always         size class (1) | flags (1) | key length (1) | value length (1)
 * if HAS_USE     use (4), which AccessTracking explains
 * if TIMED       deadline (8)
 * if WIDE        key length (4) | value length (4), in place of the short ones
 * if DISK_BACKED address (8) | CRC32C of the value (4)
 * </pre>
 *
 * The flags also hold the type. The value of an entry with a <em>body</em> is that body's number in
 * the table's {@code LargeValueTable}.
 *
 * <p>A disk-backed value has, or is about to have, a copy on disk, and so is never edited in place.
 * Its entry is <em>cold</em> if it ends after the key. It is always wide, and uses the bytes of the
 * short lengths for the turn of its last read and for whether it is cold.
 */
public final class EntryLayout {
    /** The deadline of an entry that does not expire. Real deadlines are not negative. */
    public static final long NO_DEADLINE = -1;

    /** The most that a key and its value can take together. */
    public static final int MAX_BYTES = Integer.MAX_VALUE - 64;

    /** A shorter value stays in memory, because its location would take nearly as much. */
    public static final int MIN_DISK_BACKED_BYTES = 64;

    /** The kind of a collection's member, which records no use. */
    public static final int MEMBER = 0;

    static final int WIDE = 1;
    static final int DISK_BACKED = 2;

    // Each of these two is also the size of its field.
    static final int HAS_USE = 4;
    static final int TIMED = 8;

    static final int TYPE_SHIFT = 4;
    static final int TYPE_MASK = 7 << TYPE_SHIFT;
    static final int HAS_BODY = 0x80;

    static final int FIXED_BYTES = 4;
    static final int WIDE_BYTES = 8;
    static final int DISK_BYTES = 12;
    static final int MAX_SHORT_LENGTH = 0xFF;

    private EntryLayout() {}

    /** Returns the kind of a new member. A long one has room for a deadline, to spare it a copy. */
    public static int memberKind(Bytes name, Bytes value) {
        return (long) name.length() + value.length() > MAX_SHORT_LENGTH ? MEMBER | TIMED : MEMBER;
    }

    /** Returns the kind of a key whose value lies in its entry. */
    @SuppressWarnings("EnumOrdinal") // It never leaves the heap.
    public static int kindOf(ValueType type) {
        return HAS_USE | type.ordinal() << TYPE_SHIFT;
    }

    /**
     * Allocates an entry, and returns its address. Its value is yet to be written.
     *
     * @param slack how many more bytes to leave for the value to grow into
     */
    public static int allocate(
            SlabAllocator slabs, int kind, Bytes key, int valueLength, int slack, long deadline) {
        int flags = flagsFor(kind, key, valueLength, deadline);
        int bytes = Math.addExact(headerBytes(flags) + key.length(), valueLength);
        int address = slabs.allocate(bytes + Math.clamp(MAX_BYTES - bytes, 0, slack));
        slabs.entry(address).format(flags, key, valueLength, deadline);
        return address;
    }

    /**
     * Allocates the entry of a large value.
     *
     * @param moduleName the name of a module value's type, or empty. It is kept here because the
     *     entries of an ordered snapshot come without such values.
     */
    public static int allocateWithBody(
            SlabAllocator slabs,
            ValueType type,
            Bytes key,
            int bodyNumber,
            Bytes moduleName,
            long deadline) {
        int kind = kindOf(type) | HAS_BODY | TIMED;
        int address = allocate(slabs, kind, key, Integer.BYTES + moduleName.length(), 0, deadline);
        slabs.entry(address).setBody(bodyNumber, moduleName);
        return address;
    }

    /** Allocates a copy of an entry. */
    public static int allocateCopy(SlabAllocator slabs, PackedEntry original) {
        int address = slabs.allocate(original.length());
        original.copyTo(slabs.entry(address));
        return address;
    }

    /**
     * Makes a disk-backed entry in an array of its own. If the value has an address already, the
     * entry leaves it out.
     */
    public static PackedEntry diskBacked(Bytes key, Bytes value, long deadline, long address) {
        boolean cold = address != ValueLocation.NO_ADDRESS;
        ValueLocation location =
                new ValueLocation(address, value.length(), ValueLocation.checksumOf(value));
        PackedEntry entry = blankDiskBacked(key, location, deadline, cold);
        if (!cold) {
            entry.write(0, value);
        }
        return entry;
    }

    /** Returns a copy of a disk-backed entry, with the given value or else cold. */
    public static PackedEntry withValue(PackedEntry diskBacked, @Nullable Bytes value) {
        int head = diskBacked.valueOffset() - diskBacked.at();
        PackedEntry entry = blank(head + (value == null ? 0 : value.length()));
        System.arraycopy(diskBacked.array(), diskBacked.at() + 1, entry.array(), 1, head - 1);
        ValueLocation location = diskBacked.location();
        entry.setDiskFields(location.address(), location.checksum(), value == null);
        if (value != null) {
            entry.write(0, value);
        }
        return entry;
    }

    /** Returns a copy of a disk-backed entry under another key, cold or else with its value. */
    public static PackedEntry withKey(PackedEntry diskBacked, Bytes key, boolean cold) {
        ValueLocation location = diskBacked.location();
        PackedEntry entry = blankDiskBacked(key, location, diskBacked.deadline(), cold);
        if (!cold) {
            entry.write(0, diskBacked.value());
        }
        return entry;
    }

    static int headerBytes(int flags) {
        return FIXED_BYTES
                + (flags & (HAS_USE | TIMED))
                + (flags & WIDE) * WIDE_BYTES
                + (flags & DISK_BACKED) * (DISK_BYTES / DISK_BACKED);
    }

    private static int flagsFor(int kind, Bytes key, int valueLength, long deadline) {
        return kind
                | (deadline == NO_DEADLINE ? 0 : TIMED)
                | ((key.length() | valueLength) > MAX_SHORT_LENGTH ? WIDE : 0);
    }

    private static PackedEntry blankDiskBacked(
            Bytes key, ValueLocation location, long deadline, boolean cold) {
        int flags = kindOf(ValueType.STRING) | TIMED | WIDE | DISK_BACKED;
        PackedEntry entry =
                blank(headerBytes(flags) + key.length() + (cold ? 0 : location.length()));
        entry.format(flags, key, location.length(), deadline);
        entry.setDiskFields(location.address(), location.checksum(), cold);
        return entry;
    }

    private static PackedEntry blank(int bytes) {
        return new PackedEntry(new byte[bytes], 0);
    }
}
