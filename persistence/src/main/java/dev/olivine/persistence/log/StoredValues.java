package dev.olivine.persistence.log;

import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;

import java.util.List;

/**
 * Reads values back from the log. Any thread may call it, because it leaves the file I/O to threads
 * of its own.
 */
public interface StoredValues extends ValueSupplier {
    /** Keeps files readable that a rewrite has replaced, until it is closed. */
    interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /** Returns whether the log has written as far as a location that it gave out. */
    @Override
    boolean holds(ValueLocation location);

    /**
     * Reads several values in one hand-over. If no shard is locked, a rewrite may have moved any of
     * them, and that read fails.
     */
    List<FetchedValue> readAll(List<ValueLocation> locations);

    /** Pins every file that holds values now. Every shard must be locked. */
    Pin pin();
}
