package dev.olivine.server.events.feed;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * One change to the keyspace. The key and value are copies.
 *
 * @param key null for {@code RESET} and {@code OVERFLOW}
 * @param value the new value if a string was written, and otherwise null
 */
public record KeyChange(ChangeKind kind, @Nullable Bytes key, @Nullable Bytes value) {
    /** What happened. */
    public enum ChangeKind {
        PUT,
        DELETE,
        EXPIRE,

        /** The database was flushed or swapped. */
        RESET,

        /** Changes were dropped here. */
        OVERFLOW
    }
}
