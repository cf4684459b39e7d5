package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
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

    byte[] array;
    int start;
    int length;
    int count;
    int flags;

    private @Nullable CompactStore store;
    private @Nullable Key key;

    /** Takes a stored value, or no bytes for an empty one whose header has this size. */
    CompactValue(Bytes stored, int headerBytes) {
        if (stored.length() == 0) {
            array = Bytes.EMPTY.array();
            length = headerBytes;
        } else {
            array = stored.array();
            start = stored.offset();
            length = stored.length();
            count = LittleEndian.twoBytes(array, start);
            flags = array[start + FLAGS_AT];
        }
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
    public final void attach(@Nullable CompactStore store, @Nullable Key key) {
        this.store = store;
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

    abstract ValueType type();

    /** Puts the bytes into their stored form. Subclasses first write what their fields hold. */
    void seal() {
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
            array = Arrays.copyOf(array, Math.max(2 * room, MIN_OWN_BYTES));
        }
    }

    final void endEdit() {
        if (store != null) {
            seal();
            store.endCompactEdit(this, Objects.requireNonNull(key));
        }
    }

    /** Removes the key instead of editing it. The value is then empty, and can be added to. */
    void removeAll(int headerBytes) {
        if (store != null) {
            store.removeEmptied(Objects.requireNonNull(key), type());
        }
        array = Bytes.EMPTY.array();
        start = 0;
        length = headerBytes;
        count = 0;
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
}
