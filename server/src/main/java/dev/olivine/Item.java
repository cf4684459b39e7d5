package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

import java.time.Instant;

/** A key returned by a {@link Cursor}. Its arrays are copies, which the caller may keep. */
public final class Item {
    private final byte[] key;
    private final String type;
    private final byte @Nullable [] value;
    private final @Nullable Instant expiresAt;

    Item(byte[] key, String type, byte @Nullable [] value, @Nullable Instant expiresAt) {
        this.key = key;
        this.type = type;
        this.value = value;
        this.expiresAt = expiresAt;
    }

    /** Returns the key. */
    public byte[] key() {
        return key;
    }

    /** Returns the key, read as UTF-8. */
    public String keyText() {
        return new String(key, UTF_8);
    }

    /** Returns what TYPE says of the key: "string", "hash", "list", "set", "zset" or "stream". */
    public String type() {
        return type;
    }

    /**
     * Returns a string's value.
     *
     * @throws IllegalStateException if the query asked for keys only, or the key holds no string
     */
    public byte[] value() {
        if (value == null) {
            throw new IllegalStateException(
                    "This item has no value: it is no string, or its query was keysOnly()");
        }
        return value;
    }

    /** Returns the {@link #value}, read as UTF-8. */
    public String valueText() {
        return new String(value(), UTF_8);
    }

    /** Returns when the key expires, or null if it does not. */
    public @Nullable Instant expiresAt() {
        return expiresAt;
    }

    @Override
    public String toString() {
        return value == null ? keyText() : keyText() + "=" + valueText();
    }
}
