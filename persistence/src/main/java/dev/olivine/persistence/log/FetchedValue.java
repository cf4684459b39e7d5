package dev.olivine.persistence.log;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.UnreadableValueException;

/**
 * The result of reading a value from disk. A failure is thrown only if a command then asks for the
 * value.
 */
public sealed interface FetchedValue {
    Bytes value();

    /** A value that has passed its checksum. */
    record Read(Bytes value) implements FetchedValue {}

    /** A value that could not be read. */
    record Failed(UnreadableValueException cause) implements FetchedValue {
        @Override
        public Bytes value() {
            throw cause;
        }
    }
}
