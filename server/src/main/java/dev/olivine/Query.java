package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.KeyRange;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Describes a {@link Cursor}: all keys in ascending order of their unsigned bytes, unless told
 * more. Each condition narrows the ones before it. A query is for one thread, and may open many
 * cursors.
 *
 * {@snippet :
 * try (Cursor users = db.query().prefix("user:").descending().open()) {
 *     for (Item user : users) {
 *         System.out.println(user.keyText() + " = " + user.valueText());
 *     }
 * }
 * }
 */
public final class Query {
    /** The state of a query when a cursor was opened. */
    record Plan(
            KeyRange range,
            Predicate<Bytes> wanted,
            boolean descending,
            boolean withValues,
            @Nullable BiConsumer<byte[], OlivineException> onError) {}

    private final LocalClients clients;
    private KeyRange range = KeyRange.ALL;
    private Predicate<Bytes> wanted = _ -> true;
    private boolean descending;
    private boolean withValues = true;
    private @Nullable BiConsumer<byte[], OlivineException> onError;

    Query(LocalClients clients) {
        this.clients = clients;
    }

    /** Takes only the keys that start with these bytes. */
    public Query prefix(byte[] prefix) {
        return within(KeyRange.startingWith(Bytes.of(prefix.clone())));
    }

    /** As {@link #prefix(byte[])}. */
    public Query prefix(String prefix) {
        return prefix(prefix.getBytes(UTF_8));
    }

    /** Takes only this key and those above it, whichever way the cursor goes. */
    public Query from(byte[] lowest) {
        return within(KeyRange.atLeast(Bytes.of(lowest.clone())));
    }

    /** As {@link #from(byte[])}. */
    public Query from(String lowest) {
        return from(lowest.getBytes(UTF_8));
    }

    /** Takes only the keys below this one, whichever way the cursor goes. */
    public Query until(byte[] end) {
        return within(KeyRange.below(Bytes.of(end.clone())));
    }

    /** As {@link #until(byte[])}. */
    public Query until(String end) {
        return until(end.getBytes(UTF_8));
    }

    /** Takes only the keys that match a pattern, written as for KEYS: {@code user:*:name}. */
    public Query matching(String pattern) {
        Bytes glob = Bytes.of(pattern.getBytes(UTF_8));
        wanted = wanted.and(key -> Glob.matches(glob, key));
        return within(KeyRange.startingWith(Glob.prefix(glob)));
    }

    /** Goes from the highest key to the lowest. */
    public Query descending() {
        descending = true;
        return this;
    }

    /** Leaves values out, and so reads nothing from disk. */
    public Query keysOnly() {
        withValues = false;
        return this;
    }

    /**
     * Skips a value that cannot be read from disk, rather than stop at it.
     *
     * @param report is given the key and the cause, on the thread that moves the cursor
     */
    public Query continueOnError(BiConsumer<byte[], OlivineException> report) {
        onError = Objects.requireNonNull(report);
        return this;
    }

    /** Opens a cursor on the store as it is now. Close it when done. */
    public Cursor open() {
        return new Cursor(clients, new Plan(range, wanted, descending, withValues, onError));
    }

    private Query within(KeyRange other) {
        range = range.and(other);
        return this;
    }
}
