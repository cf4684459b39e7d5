package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** One change that a {@link Watcher} has seen. Its arrays are the caller's to keep. */
public final class Event {
    /** What happened. A change of TTL alone is no event. */
    public enum Kind {
        /**
         * A string was written, and the event has its value; or a collection's elements changed.
         */
        PUT,

        /** A key was deleted or evicted. */
        DELETE,

        /** A key was removed because its time was up. */
        EXPIRE,

        /** FLUSHDB, FLUSHALL or SWAPDB has replaced every key. The event has no key. */
        RESET,

        /** The watcher was full, and has missed one or more batches here. The event has no key. */
        OVERFLOW
    }

    private final Kind kind;
    private final long batch;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;

    Event(Kind kind, long batch, byte @Nullable [] key, byte @Nullable [] value) {
        this.kind = kind;
        this.batch = batch;
        this.key = key;
        this.value = value;
    }

    /** Returns what happened. */
    public Kind kind() {
        return kind;
    }

    /**
     * Returns the number of the batch, command or transaction that made the change. Numbers rise,
     * are the same for every watcher of a store, and start again when it is opened.
     */
    public long batch() {
        return batch;
    }

    /** Returns the key, or null for a reset or an overflow. */
    public byte @Nullable [] key() {
        return key;
    }

    /** Returns the {@link #key}, read as UTF-8. */
    public @Nullable String keyText() {
        return key == null ? null : new String(key, UTF_8);
    }

    /** Returns the whole new value of a string's put, or else null. */
    public byte @Nullable [] value() {
        return value;
    }

    /** Returns the {@link #value}, read as UTF-8. */
    public @Nullable String valueText() {
        return value == null ? null : new String(value, UTF_8);
    }

    @Override
    public String toString() {
        return kind
                + (key == null ? "" : " " + keyText())
                + (value == null ? "" : "=" + valueText());
    }
}
