package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * A key with its value and deadline.
 *
 * <p>One from a {@link Database} is good until that key next changes or the unit unlocks. One from
 * a {@link Snapshot} or a {@link View} never changes.
 */
public final class Entry {
    /** The deadline of a key that does not expire. Real deadlines are not negative. */
    public static final long NO_DEADLINE = -1;

    private final byte[] packed;
    private final ValueSupplier values;

    Entry(byte[] packed, ValueSupplier values) {
        this.packed = packed;
        this.values = values;
    }

    /** The value of a key that may be absent, which many commands take to be the empty string. */
    public static Bytes valueOrEmpty(@Nullable Entry entry) {
        return entry == null ? Bytes.EMPTY : entry.value();
    }

    /** The length of {@link #valueOrEmpty}, which is known without reading it. */
    public static int lengthOrZero(@Nullable Entry entry) {
        return entry == null ? 0 : entry.length();
    }

    public Bytes key() {
        return Packed.key(packed);
    }

    /**
     * The value, from memory or from disk. Ask for it before changing anything.
     *
     * @throws UnreadableValueException if it is on disk and cannot be read
     */
    public Bytes value() {
        return Packed.isCold(packed) ? coldValue() : Packed.value(packed);
    }

    public int length() {
        return Packed.valueLength(packed);
    }

    /** When the key expires, in Unix milliseconds, or {@link #NO_DEADLINE}. */
    public long deadline() {
        return Packed.deadline(packed);
    }

    public boolean expires() {
        return deadline() != NO_DEADLINE;
    }

    /** Where the value is, if it is not in memory. */
    public @Nullable Location coldLocation() {
        return Packed.isCold(packed) ? Packed.location(packed) : null;
    }

    /** Records where the log has put this value, so that it can leave memory without a write. */
    public void locate(long address) {
        if (Packed.isFiled(packed)) {
            Packed.setAddress(packed, address);
        }
    }

    private Bytes coldValue() {
        try {
            return values.read(Packed.location(packed));
        } catch (UnreadableValueException e) {
            throw e.of(key());
        }
    }
}
