package dev.olivine.server.events.feed;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * One change, with bytes of its own. Only a string's put has a value, and only a key's change a
 * key.
 */
public record KeyChange(Kind kind, @Nullable Bytes key, @Nullable Bytes value) {
    /** What happened. */
    public enum Kind {
        PUT,
        DELETE,
        EXPIRE,

        /** The database was emptied or exchanged. */
        RESET,

        /** Changes were dropped here. */
        OVERFLOW
    }
}
