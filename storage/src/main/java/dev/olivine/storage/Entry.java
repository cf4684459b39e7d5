package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * A key with its value and deadline.
 *
 * <p>One from a {@link Database} is a view, good until that key next changes or the unit unlocks.
 * One from a {@link Snapshot} never changes.
 */
public final class Entry {
    /** The deadline of a key that does not expire. Real deadlines are not negative. */
    public static final long NO_DEADLINE = -1;

    private final byte[] packed;

    Entry(byte[] packed) {
        this.packed = packed;
    }

    /** The value of a key that may be absent, which many commands take to be the empty string. */
    public static Bytes valueOrEmpty(@Nullable Entry entry) {
        return entry == null ? Bytes.EMPTY : entry.value();
    }

    public Bytes key() {
        return new Bytes(packed, Packed.keyOffset(packed), Packed.keyLength(packed));
    }

    public Bytes value() {
        return new Bytes(packed, Packed.valueOffset(packed), Packed.valueLength(packed));
    }

    /** The last moment at which the key is alive, in Unix milliseconds, or {@link #NO_DEADLINE}. */
    public long deadline() {
        return Packed.deadline(packed);
    }

    public boolean expires() {
        return deadline() != NO_DEADLINE;
    }
}
