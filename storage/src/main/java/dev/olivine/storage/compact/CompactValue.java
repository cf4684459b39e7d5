package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * A small collection in one range of an array, as one command sees it. The range starts with a
 * count of two bytes and a byte of flags. An absent key has no bytes at all.
 *
 * <p>Each edit lies between {@link #beginEdit} and {@link #endEdit}, and either call may move the
 * value. So subclasses remember offsets from {@link #start}, and no argument of an edit may be a
 * view of the value itself.
 *
 * <p>A value that is not {@linkplain #attach attached} to a key grows in an array of its own, and
 * is stored whole by {@link #storeIn}. That builds a result or loads a key with one allocation in
 * the store, and leaves the key's old value readable meanwhile.
 */
public abstract sealed class CompactValue permits CompactList, CompactMembers {
    /** Counts and offsets take two bytes, so no setting can raise this limit. */
    public static final int MAX_BYTES = 60_000;

    static final int HEADER_BYTES = 3;
    static final int FLAGS_AT = 2;

    /** More than the tags, sizes and deadlines that one element brings with it. */
    private static final int MAX_OVERHEAD_BYTES = 32;

    private static final int MIN_OWN_BYTES = 256;
    private static final int MAX_KEPT_BYTES = 2048;
    private static final byte[] NO_BYTES = {};

    byte[] array = NO_BYTES;
    int start;
    int length;
    int count;
    int flags;

    private @Nullable CompactStore store;
    private @Nullable Key key;

    private final int headerBytes;

    /** The array in which an earlier value grew while it was not attached, for the next to use. */
    private byte[] ownArray = NO_BYTES;

    /** Makes an empty value whose header has this size. */
    CompactValue(int headerBytes) {
        this.headerBytes = headerBytes;
        this.length = headerBytes;
    }

    /** Shows a stored value in place of the present one, or with no bytes an empty one. */
    public void open(Bytes stored) {
        boolean isEmpty = stored.length() == 0;
        array = isEmpty ? NO_BYTES : stored.array();
        start = isEmpty ? 0 : stored.offset();
        length = isEmpty ? headerBytes : stored.length();
        count = isEmpty ? 0 : LittleEndian.twoBytes(array, start);
        flags = isEmpty ? 0 : array[start + FLAGS_AT];
    }

    /** Lets go of the value and its key. It must be opened before it is used again. */
    public final void close() {
        array = NO_BYTES;
        key = null;
    }

    public final int count() {
        return count;
    }

    /** Returns the size of the encoding in bytes. */
    public final int length() {
        return length;
    }

    /** Returns whether strings of this total length surely fit within {@link #MAX_BYTES}. */
    public final boolean hasRoomFor(long bytes) {
        return length + bytes + MAX_OVERHEAD_BYTES <= MAX_BYTES;
    }

    /** Sends later edits to the key that holds these bytes, or with no store keeps them here. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    public final void attach(@Nullable CompactStore store, @Nullable Key key) {
        if (this.store != store) {
            this.store = store;
        }
        this.key = key;
    }

    /** Stores a value that is not empty and not attached, and attaches it. */
    public final void storeIn(CompactStore target, Key name, boolean existed) {
        Bytes built = bytes();
        target.beginCompactEdit(this, name, type(), length, existed);
        built.copyTo(array, start);
        target.endCompactEdit(this, name);
        attach(target, name);
    }

    /** Returns the stored form of a value that is not empty and not attached. */
    public final Bytes bytes() {
        seal();
        return new Bytes(array, start, length);
    }

    /** Says where the store has put the value. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    public final void moveTo(byte[] array, int start) {
        if (this.array != array) {
            this.array = array;
        }
        this.start = start;
    }

    @SuppressWarnings("ReferenceEquality")
    public final boolean liesAt(byte[] array, int start) {
        return this.array == array && this.start == start;
    }

    abstract ValueType type();

    /** Puts the bytes into their stored form. Subclasses first write what their fields hold. */
    void seal() {
        putHeader(array, start, count, flags);
    }

    static void putHeader(byte[] array, int start, int count, int flags) {
        LittleEndian.putTwoBytes(array, start, count);
        array[start + FLAGS_AT] = (byte) flags;
    }

    final boolean isAttached() {
        return store != null;
    }

    /** Makes the value writable, with room for its length to grow by so many bytes, if any. */
    final void beginEdit(int growth) {
        int room = length + Math.max(growth, 0);
        if (store != null) {
            store.beginCompactEdit(this, Objects.requireNonNull(key), type(), room, count > 0);
        } else if (room > array.length) {
            growOwnArray(room);
        }
    }

    final void endEdit() {
        if (store != null) {
            seal();
            store.endCompactEdit(this, Objects.requireNonNull(key));
        }
    }

    /** Removes the key instead of editing it. The value is then empty, and can be added to. */
    final void removeAll() {
        if (store != null) {
            store.removeEmptied(Objects.requireNonNull(key), type());
        }
        open(Bytes.EMPTY);
    }

    /** Moves the bytes from an offset in the array to the value's end, which changes its length. */
    final void shiftTail(int from, int distance) {
        move(from, start + length, distance);
        length += distance;
    }

    /** Moves the bytes between two offsets in the array up, or by a negative distance down. */
    final void move(int from, int to, int distance) {
        if (from < to && distance != 0) {
            System.arraycopy(array, from, array, from + distance, to - from);
        }
    }

    private void growOwnArray(int room) {
        byte[] grown =
                room <= ownArray.length ? ownArray : new byte[Math.max(2 * room, MIN_OWN_BYTES)];
        System.arraycopy(array, 0, grown, 0, Math.min(length, array.length));
        array = grown;
        ownArray = grown.length <= MAX_KEPT_BYTES ? grown : ownArray;
    }
}
