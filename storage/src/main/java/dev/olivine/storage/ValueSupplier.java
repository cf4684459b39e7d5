package dev.olivine.storage;

/** Supplies the values that are not in memory. */
public interface ValueSupplier {
    /** For a keyspace that keeps every value in memory. */
    ValueSupplier NONE =
            _ -> {
                throw new IllegalStateException("no value is on disk");
            };

    /**
     * Returns a value, checked against its location.
     *
     * @throws UnreadableValueException if it is damaged, or cannot be had
     */
    Bytes read(ValueLocation location);
}
