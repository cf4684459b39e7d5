package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * What can be done to a key of database 0, either at once through {@link Olivine} or as part of a
 * {@link Batch}. Each of the two also has a {@code delete}, which in a batch has no result.
 *
 * <p>Keys and values are any bytes, or none. Arrays are copied both ways, and a {@code String}
 * stands for its UTF-8 encoding. A TTL is rounded up to a millisecond.
 */
public sealed interface Store permits Olivine, Batch {
    /** The {@link #ttl} of a key that does not expire. It is longer than any other duration. */
    Duration NO_TTL = ChronoUnit.FOREVER.getDuration();

    /** Sets a key's value, and removes any TTL that it had. */
    void put(byte[] key, byte[] value);

    /**
     * Sets a key's value and TTL.
     *
     * @throws IllegalArgumentException if the TTL is not positive
     */
    void put(byte[] key, byte[] value, Duration ttl);

    /** Returns a key's value, or null if it is absent. */
    byte @Nullable [] get(byte[] key);

    /** Returns whether a key is present. */
    boolean exists(byte[] key);

    /** Gives a key a TTL, or deletes it if that is not positive. Returns false if it is absent. */
    boolean expire(byte[] key, Duration ttl);

    /** Returns the time that a key has left, or {@link #NO_TTL}, or null if it is absent. */
    @Nullable Duration ttl(byte[] key);

    /** Removes a key's TTL. Returns false if it is absent or has none. */
    boolean persist(byte[] key);

    /** As {@link #put(byte[], byte[])}. */
    default void put(String key, String value) {
        put(key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    /** As {@link #put(byte[], byte[], Duration)}. */
    default void put(String key, String value, Duration ttl) {
        put(key.getBytes(UTF_8), value.getBytes(UTF_8), ttl);
    }

    /** As {@link #get(byte[])}. Bytes that are not UTF-8 come back as U+FFFD. */
    default @Nullable String get(String key) {
        byte[] value = get(key.getBytes(UTF_8));
        return value == null ? null : new String(value, UTF_8);
    }

    /** As {@link #exists(byte[])}. */
    default boolean exists(String key) {
        return exists(key.getBytes(UTF_8));
    }

    /** As {@link #expire(byte[], Duration)}. */
    default boolean expire(String key, Duration ttl) {
        return expire(key.getBytes(UTF_8), ttl);
    }

    /** As {@link #ttl(byte[])}. */
    default @Nullable Duration ttl(String key) {
        return ttl(key.getBytes(UTF_8));
    }

    /** As {@link #persist(byte[])}. */
    default boolean persist(String key) {
        return persist(key.getBytes(UTF_8));
    }
}
