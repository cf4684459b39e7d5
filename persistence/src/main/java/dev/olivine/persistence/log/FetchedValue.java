package dev.olivine.persistence.log;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.UnreadableValueException;

/** What came of reading a value. A failure matters only if somebody then asks for the value. */
public sealed interface FetchedValue {
    Bytes value();

    /** The value, checked. */
    record Read(Bytes value) implements FetchedValue {}

    /** Why there is no value. */
    record Failed(UnreadableValueException cause) implements FetchedValue {
        @Override
        public Bytes value() {
            throw cause;
        }
    }
}
