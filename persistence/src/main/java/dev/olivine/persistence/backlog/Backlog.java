package dev.olivine.persistence.backlog;

import dev.olivine.persistence.disk.DataException;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * The latest stretch of a replication stream, which any number of replicas read at their own pace.
 * A replica costs no more than its position, and writers never wait for one.
 *
 * <p>Bytes are appended before the log takes them, so that whatever the log has after a crash is
 * here too. They are <em>published</em> to readers only once the log has them, and are taken back
 * if it loses them.
 *
 * <p>Its {@link ReplicationStream} holds {@link #lock} around every call. Readers take it
 * themselves.
 */
final class Backlog {
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

    /** Writers wait while a renewal copies, so it copies no more than this. */
    private static final int MAX_RENEWED_BYTES = 1 << 20;

    final ReentrantLock lock = new ReentrantLock();

    private final Condition changed = lock.newCondition();
    private final List<BacklogReader> readers = new ArrayList<>();

    private BacklogStore store = new MemoryBacklogStore(0);
    private BacklogLimits limitsOnDisk = new BacklogLimits(0, 0);
    private BacklogLimits limitsInMemory = limitsOnDisk;

    /** Makes the store, for a start offset, that is to take the present one's place. */
    private @Nullable LongFunction<BacklogStore> nextStore;

    private long start;
    private long published;
    private long end;

    long start() {
        return start;
    }

    long published() {
        return published;
    }

    long end() {
        return end;
    }

    boolean isOnDisk() {
        return store.isOnDisk();
    }

    long heapBytes() {
        return store.heapBytes();
    }

    void limitTo(BacklogLimits onDisk, BacklogLimits inMemory) {
        limitsOnDisk = onDisk;
        limitsInMemory = inMemory;
        trim();
        tryToRenew();
    }

    /**
     * Moves to a new store with only what connected replicas still need, and erases the old one. If
     * one of them is far behind, that is put off until it has caught up.
     */
    void renew(LongFunction<BacklogStore> stores) {
        nextStore = stores;
        tryToRenew();
    }

    /** Drops all bytes and readers, and goes on in the heap from an offset. */
    void restartAt(long offset, String reason) {
        endReaders(reason);
        store.close(false);
        use(new MemoryBacklogStore(offset), offset, offset);
    }

    /** Goes on in a store that holds a stretch of the stream. The backlog must be empty. */
    void use(BacklogStore next, long from, long to) {
        store = next;
        nextStore = null;
        start = from;
        published = to;
        end = to;
    }

    void append(byte[] bytes, int from, int length) {
        try {
            store.append(end, bytes, from, length);
            end += length;
        } catch (IOException e) {
            end += length;
            abandonStore(e);
        }
        trim();
    }

    void publish(long offset) {
        if (offset > published) {
            published = offset;
            changed.signalAll();
        }
    }

    /** Drops what was appended and never published. */
    void takeBack() {
        if (end == published) {
            return;
        }
        end = published;
        endReaders(reader -> reader.offset > end, "the writes in its snapshot were undone");
        if (start > end) {
            // What was appended was so long that it pushed out everything before it.
            abandonStore(new IOException("a write that was longer than the backlog was undone"));
            return;
        }
        try {
            store.truncate(end);
        } catch (IOException e) {
            abandonStore(e);
        }
    }

    void record(ReplicationHistory history) {
        try {
            store.record(history);
        } catch (IOException e) {
            abandonStore(e);
        }
    }

    /** Returns null unless the backlog holds all that follows an offset. */
    @Nullable BacklogReader openAt(long offset) {
        if (offset < start || offset > end) {
            return null;
        }
        BacklogReader reader = new BacklogReader(this, offset);
        readers.add(reader);
        return reader;
    }

    void endReaders(String reason) {
        endReaders(_ -> true, reason);
    }

    void close(boolean keep) {
        endReaders("the server is stopping");
        store.close(keep);
        use(new MemoryBacklogStore(end), end, end);
    }

    /** See {@link BacklogReader#read}. */
    int read(BacklogReader reader, byte[] target) throws IOException {
        BacklogStore source;
        int length;
        lock.lock();
        try {
            while (reader.endReason == null && reader.offset >= published) {
                changed.awaitUninterruptibly();
            }
            reader.requireOpen();
            source = store;
            length = (int) Math.min(published - reader.offset, target.length);
            int count = readRecent(reader.offset, target, length);
            if (count > 0) {
                return count;
            }
        } finally {
            lock.unlock();
        }
        return readOlder(source, reader, target, length);
    }

    void endReader(BacklogReader reader, String reason) {
        if (readers.remove(reader)) {
            reader.endReason = reason;
            changed.signalAll();
        }
    }

    private void endReaders(Predicate<BacklogReader> which, String reason) {
        readers.stream().filter(which).toList().forEach(reader -> endReader(reader, reason));
    }

    private int readRecent(long offset, byte[] target, int length) throws IOException {
        try {
            return store.readRecent(offset, target, length);
        } catch (IOException e) {
            abandonStore(e);
            throw e;
        }
    }

    private int readOlder(BacklogStore source, BacklogReader reader, byte[] target, int length)
            throws IOException {
        try {
            return source.readOlder(reader.offset, target, length);
        } catch (IOException e) {
            lock.lock();
            try {
                reader.requireOpen();
                // The replica would otherwise ask for the same bytes again, for ever.
                dropBefore(published, "the backlog is damaged");
            } finally {
                lock.unlock();
            }
            throw e;
        }
    }

    private void trim() {
        BacklogLimits limits = store.isOnDisk() ? limitsOnDisk : limitsInMemory;
        long needed = Math.min(end - limits.keptBytes(), firstUnread());
        dropBefore(Math.max(needed, end - limits.maxBytes()), BacklogReader.TOO_FAR_BEHIND);
    }

    private long firstUnread() {
        long first = published;
        for (int i = 0; i < readers.size(); i++) {
            first = Math.min(first, readers.get(i).offset);
        }
        return first;
    }

    private void tryToRenew() {
        LongFunction<BacklogStore> stores = nextStore;
        long from = Math.max(firstUnread(), start);
        if (stores == null || end - from > MAX_RENEWED_BYTES) {
            return;
        }
        byte[] kept = new byte[(int) (end - from)];
        try {
            if (kept.length == 0 || store.readRecent(from, kept, kept.length) > 0) {
                nextStore = null;
                store.close(false);
                store = stores.apply(from);
                start = from;
                store.append(from, kept, 0, kept.length);
            }
        } catch (IOException e) {
            abandonStore(e);
        }
    }

    private void dropBefore(long offset, String reason) {
        if (offset > start) {
            start = offset;
            store.dropBefore(offset);
            for (int i = readers.size() - 1; i >= 0; i--) {
                if (readers.get(i).offset < start) {
                    endReader(readers.get(i), reason);
                }
            }
        }
    }

    /**
     * Goes on in the heap with nothing kept. Readers that have read everything are not disturbed.
     */
    private void abandonStore(IOException cause) {
        LOG.warn("The backlog starts afresh, in memory: {}", DataException.describe(cause));
        store.close(false);
        store = new MemoryBacklogStore(end);
        start = Math.min(start, end);
        dropBefore(end, "the backlog was lost");
    }
}
