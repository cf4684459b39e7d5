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

    /** Returns whether the log is known to have written as far as a location that it gave out. */
    default boolean holds(ValueLocation location) {
        return false;
    }
}
