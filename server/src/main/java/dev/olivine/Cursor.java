package dev.olivine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.frontend.embedded.SnapshotCursor;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The keys of a {@link Query}, in order, as they were when the cursor was opened. It does not block
 * writers, and does not see their changes or later expiry.
 *
 * <p>It has one position, which {@link #next}, its iterators and its streams all advance. Until it
 * is closed, it keeps the values that were overwritten or deleted since it was opened. If it is
 * never closed, they are released only after it has been garbage collected.
 */
public final class Cursor implements Iterable<Item>, AutoCloseable {
    private final LocalClients clients;
    private final Query.Plan plan;
    private final SnapshotCursor snapshot;

    @GuardedBy("this")
    private @Nullable Item peeked;

    @GuardedBy("this")
    private @Nullable OlivineException failure;

    @GuardedBy("this")
    private boolean closed;

    Cursor(LocalClients clients, Query.Plan plan) {
        this.clients = clients;
        this.plan = plan;
        this.snapshot = clients.call(() -> clients.cursors().open(0));
        rewind();
    }

    /**
     * Returns the next item, or null at the end.
     *
     * @throws OlivineException at a value that cannot be read, unless the query continues on
     *     errors. The cursor then stays stopped until it is moved by {@link #seek} or {@link
     *     #rewind}.
     */
    public synchronized @Nullable Item next() {
        Item item = peek();
        peeked = null;
        return item;
    }

    /** Moves to a key, or if that is absent to the first one past it in the cursor's direction. */
    public synchronized void seek(byte[] key) {
        Bytes target = Bytes.of(key.clone());
        moveTo(plan.descending() ? KeyRange.atMost(target) : KeyRange.atLeast(target));
    }

    /** As {@link #seek(byte[])}. */
    public void seek(String key) {
        seek(key.getBytes(UTF_8));
    }

    /** Moves back to the first item. */
    public synchronized void rewind() {
        moveTo(KeyRange.ALL);
    }

    /** Returns the items from the position on. */
    @Override
    public Iterator<Item> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return peek() != null;
            }

            @Override
            public Item next() {
                Item item = Cursor.this.next();
                if (item == null) {
                    throw new NoSuchElementException();
                }
                return item;
            }
        };
    }

    /** Returns the items from the position on. Closing the stream closes the cursor. */
    public Stream<Item> stream() {
        Spliterator<Item> items =
                Spliterators.spliteratorUnknownSize(
                        iterator(), Spliterator.ORDERED | Spliterator.NONNULL);
        return StreamSupport.stream(items, false).onClose(this::close);
    }

    /** Releases the old values. It may be called after the store has closed. */
    @Override
    public synchronized void close() {
        closed = true;
        peeked = null;
        snapshot.close();
    }

    @GuardedBy("this")
    private void moveTo(KeyRange rest) {
        requireOpen();
        snapshot.start(plan.range().and(rest), plan.descending(), plan.wanted(), plan.withValues());
        peeked = null;
        failure = null;
    }

    private synchronized @Nullable Item peek() {
        requireOpen();
        while (peeked == null) {
            if (failure != null) {
                throw failure;
            }
            Entry entry = clients.<@Nullable Entry>call(snapshot::next);
            if (entry == null) {
                break;
            }
            take(entry);
        }
        return peeked;
    }

    @GuardedBy("this")
    private void take(Entry entry) {
        byte[] key = entry.key().toArray();
        try {
            peeked =
                    new Item(
                            key,
                            entry.typeName(),
                            plan.withValues() && entry.isString() ? entry.copyValue() : null,
                            entry.expires() ? Instant.ofEpochMilli(entry.deadline()) : null);
        } catch (UnreadableValueException e) {
            OlivineException cause = new OlivineException("ERR " + e.getMessage(), e.getCause());
            BiConsumer<byte[], OlivineException> report = plan.onError();
            if (report == null) {
                failure = cause;
            } else {
                report.accept(key, cause);
            }
        }
    }

    @GuardedBy("this")
    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This cursor is closed");
        }
    }
}
