package dev.olivine.persistence.log;

import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;

import java.util.List;

/**
 * Reads values back from the log. Any thread may call it: files are touched by threads of its own.
 */
public interface StoredValues extends ValueSupplier {
    /** Keeps files readable that a rewrite has replaced, until it is closed. */
    interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /** Whether the log has written as far as a location that it gave out. */
    boolean holds(ValueLocation location);

    /** Reads some values in one go. With no shard locked, any of them may have moved away. */
    List<FetchedValue> readAll(List<ValueLocation> locations);

    /** Pins every file that holds values now. Every shard must be locked. */
    Pin pin();
}
