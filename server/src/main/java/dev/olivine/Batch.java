package dev.olivine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads and writes that take effect together or not at all.
 *
 * <p>A batch holds no lock. It keeps its writes to itself, and sees them in its own reads. Other
 * reads see the store as it is at that moment, and {@link #commit} fails if any such key has
 * changed since; so a batch that commits has acted as if alone. {@link #expire} and {@link
 * #persist} are reads too, but a put or a delete alone never conflicts. A TTL runs from the call
 * that gives it, not from the commit.
 *
 * <p>It is thread-safe. Once it has ended, by a commit or a rollback, every method but {@link
 * #close} and {@link #rollback} throws {@link IllegalStateException}, as do the writes of a
 * read-only batch.
 */
public final class Batch implements Store, AutoCloseable {
    /**
     * The most that a batch may hold: its keys and values, and 128 bytes for each key. A write that
     * would pass it throws {@link OlivineException}, and leaves the batch as it was.
     */
    public static final int MAX_BYTES = 64 * 1024 * 1024;

    private static final int BYTES_PER_KEY = 128;

    private final EmbeddedServer embedded;
    private final Session session;
    private final InstantSource clock;
    private final boolean readOnly;

    /** The pending changes by key. A key is a binary string, with one character for each byte. */
    @GuardedBy("this")
    private final Map<String, BatchChange> changes = new LinkedHashMap<>();

    @GuardedBy("this")
    private long bytes;

    @GuardedBy("this")
    private boolean ended;

    Batch(EmbeddedServer embedded, Session session, InstantSource clock, boolean readOnly) {
        this.embedded = embedded;
        this.session = session;
        this.clock = clock;
        this.readOnly = readOnly;
    }

    @Override
    public synchronized void put(byte[] key, byte[] value) {
        requireWritable();
        put(key, value, BatchChange.NEVER);
    }

    @Override
    public synchronized void put(byte[] key, byte[] value, Duration ttl) {
        requireWritable();
        put(key, value, clock.millis() + Durations.positiveMillis(ttl));
    }

    @Override
    public synchronized byte @Nullable [] get(byte[] key) {
        BatchChange change = changeTo(key);
        if (change != null && change.isGoneAt(clock.millis())) {
            return null;
        } else if (change != null && change.value != null) {
            return change.value.clone();
        }
        return (byte[]) watching(key).execute("GET", key);
    }

    /** Deletes a key if it is there at the commit. To learn whether it is, call {@link #exists}. */
    public synchronized void delete(byte[] key) {
        requireWritable();
        record(key, BatchChange.DELETE);
    }

    /** As {@link #delete(byte[])}. */
    public void delete(String key) {
        delete(key.getBytes(UTF_8));
    }

    @Override
    public boolean exists(byte[] key) {
        return ttl(key) != null;
    }

    @Override
    public synchronized boolean expire(byte[] key, Duration ttl) {
        requireWritable();
        long millis = Durations.millis(ttl);
        boolean exists = exists(key);
        if (exists && millis == 0) {
            delete(key);
        } else if (exists) {
            setDeadline(key, clock.millis() + millis);
        }
        return exists;
    }

    @Override
    public synchronized @Nullable Duration ttl(byte[] key) {
        BatchChange change = changeTo(key);
        if (change == null) {
            return Durations.ttl(watching(key).integer("PTTL", key));
        }
        long now = clock.millis();
        if (change.isGoneAt(now)) {
            return null;
        }
        return change.deadline == BatchChange.NEVER
                ? NO_TTL
                : Duration.ofMillis(change.deadline - now);
    }

    @Override
    public synchronized boolean persist(byte[] key) {
        requireWritable();
        Duration ttl = ttl(key);
        boolean expires = ttl != null && !ttl.equals(NO_TTL);
        if (expires) {
            setDeadline(key, BatchChange.NEVER);
        }
        return expires;
    }

    /**
     * Applies every write at once and, if the store has a log, syncs it. The batch ends whether or
     * not this succeeds.
     *
     * @throws ConflictException if a key that the batch read has changed or expired since
     * @throws OlivineException if the store refuses the writes, and so applies none; or, as the
     *     message then says, if they were applied but could not be synced
     */
    public synchronized void commit() {
        requireOpen();
        try {
            // One call, so that a close cannot come between the writes and their sync.
            embedded.server().localClients().call(this::apply);
        } finally {
            rollback();
        }
    }

    /** Drops the writes and ends the batch. It does nothing to a batch that has ended. */
    public synchronized void rollback() {
        ended = true;
        changes.clear();
        session.close();
    }

    /** Rolls back, unless the batch has ended. */
    @Override
    public void close() {
        rollback();
    }

    private synchronized boolean apply() {
        long now = clock.millis();
        session.execute("MULTI");
        changes.forEach((key, change) -> change.send(session, key.getBytes(ISO_8859_1), now));
        if (!(session.execute("EXEC") instanceof List<?> replies)) {
            throw new ConflictException();
        }
        for (Object reply : replies) {
            if (reply instanceof OlivineException error) {
                throw new OlivineException(
                        "The batch was applied, but for a write that failed: " + error.getMessage(),
                        error);
            }
        }
        return !changes.isEmpty()
                && embedded.syncLog("The batch was applied, but a power cut could undo it");
    }

    @GuardedBy("this")
    private void put(byte[] key, byte[] value, long deadline) {
        checkedSizeWith(
                key, value); // Before the copy, which for a huge value could exhaust the heap.
        record(key, new BatchChange(value.clone(), deadline));
    }

    @GuardedBy("this")
    private void setDeadline(byte[] key, long deadline) {
        BatchChange earlier = changeTo(key);
        record(key, new BatchChange(earlier == null ? null : earlier.value, deadline));
    }

    @GuardedBy("this")
    private void record(byte[] key, BatchChange change) {
        bytes = checkedSizeWith(key, change.value);
        changes.put(new String(key, ISO_8859_1), change);
    }

    /**
     * Returns the size that the batch would have with this value for a key, or throws if that is
     * over the limit.
     */
    @GuardedBy("this")
    private long checkedSizeWith(byte[] key, byte @Nullable [] value) {
        BatchChange earlier = changeTo(key);
        long after = bytes + size(key, value) - (earlier == null ? 0 : size(key, earlier.value));
        if (after > MAX_BYTES) {
            throw new OlivineException(
                    "This write would take the batch past its limit of "
                            + (MAX_BYTES >> 20)
                            + " MB. Commit it, and go on in a new one");
        }
        return after;
    }

    private static long size(byte[] key, byte @Nullable [] value) {
        return (long) BYTES_PER_KEY + key.length + (value == null ? 0 : value.length);
    }

    @GuardedBy("this")
    private @Nullable BatchChange changeTo(byte[] key) {
        requireOpen();
        return changes.get(new String(key, ISO_8859_1));
    }

    /**
     * Watches a key and returns the session to read it with. Watching first means that no change
     * can be missed.
     */
    private Session watching(byte[] key) {
        session.execute("WATCH", key);
        return session;
    }

    @GuardedBy("this")
    private void requireWritable() {
        requireOpen();
        if (readOnly) {
            throw new IllegalStateException(
                    "This batch is read-only. To write, begin one with batch()");
        }
    }

    @GuardedBy("this")
    private void requireOpen() {
        if (ended) {
            throw new IllegalStateException("This batch has ended. Begin a new one");
        }
    }
}
