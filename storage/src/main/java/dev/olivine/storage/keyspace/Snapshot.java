package dev.olivine.storage.keyspace;

import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The whole keyspace as it was at one instant, read a page at a time while writers go on.
 *
 * <p>A keyspace has at most one open snapshot. Read it from one thread, with no shard locked.
 */
public final class Snapshot implements AutoCloseable {
    /** Some entries of one database, in no order. */
    public record Page(int database, List<Entry> entries) {}

    /** How far a snapshot has been read, and the most that its old values have taken so far. */
    public record SnapshotProgress(long keys, long keysRead, long peakRetainedBytes) {
        static final SnapshotProgress NONE = new SnapshotProgress(0, 0, 0);
    }

    private final Queue<TableCapture> captures = new ArrayDeque<>();

    /**
     * The captures to which writers have handed old entries. They are read first: an entry that
     * survives a young collection stays on the heap until the whole heap is marked.
     */
    private final Queue<TableCapture> handedOverQueue = new ConcurrentLinkedQueue<>();

    private final Keyspace keyspace;
    private final List<Bytes> libraries;
    private final List<AuxiliaryValue<?>> auxiliary;
    private final long[] keys;
    private final long[] expiring;
    private final SortedSet<String> moduleTypeNames = new TreeSet<>();
    private @Nullable TableCapture lastRead;
    private boolean hasFieldDeadlines;
    private boolean hasRedisOnlyStreams;

    Snapshot(LockedKeyspace locked, int from, int to) {
        keyspace = locked.keyspace;
        if (keyspace.snapshotOpen) {
            throw new IllegalStateException("another snapshot is open");
        }
        keyspace.snapshotOpen = true;
        libraries = keyspace.libraries;
        auxiliary = keyspace.auxiliary;
        auxiliary.forEach(value -> moduleTypeNames.add(value.type().name()));
        keys = new long[keyspace.databases()];
        expiring = new long[keyspace.databases()];
        for (Shard shard : keyspace.shards) {
            for (int database = from; database < to; database++) {
                KeyTable table = shard.table(database);
                if (table != null) {
                    captures.add(new TableCapture(locked, shard, table, database, handedOverQueue));
                    hasFieldDeadlines |= table.hasFieldDeadlines();
                    hasRedisOnlyStreams |= table.hasRedisOnlyStreams();
                    moduleTypeNames.addAll(table.moduleTypeNames());
                    keys[database] += table.size();
                    expiring[database] += table.deadlines.count();
                }
            }
        }
        keyspace.snapshotProgress = new SnapshotProgress(Arrays.stream(keys).sum(), 0, 0);
    }

    /** Returns the source of each function library. */
    public List<Bytes> libraries() {
        return libraries;
    }

    /** Returns what extensions keep under no key. */
    public List<AuxiliaryValue<?>> auxiliary() {
        return auxiliary;
    }

    /** Returns the number of keys in a database. */
    public long keys(int database) {
        return keys[database];
    }

    /** Returns the number of a database's keys that have a deadline. */
    public long expiring(int database) {
        return expiring[database];
    }

    /** Returns whether any field of a hash has a deadline. */
    public boolean hasFieldDeadlines() {
        return hasFieldDeadlines;
    }

    /** Returns whether any stream has released entries or idempotency, which Valkey cannot hold. */
    public boolean hasRedisOnlyStreams() {
        return hasRedisOnlyStreams;
    }

    /** Returns the names of the module types of which it has a value, under a key or under none. */
    public List<String> moduleTypeNames() {
        return List.copyOf(moduleTypeNames);
    }

    /** Returns the next page, or null after the last. The page before must have been read. */
    public @Nullable Page next() {
        SnapshotProgress before = keyspace.snapshotProgress;
        long peakBytes = Math.max(before.peakRetainedBytes(), keyspace.retainedBytes());
        Page page = nextPage();
        long keysRead = before.keysRead() + (page == null ? 0 : page.entries().size());
        keyspace.snapshotProgress = new SnapshotProgress(before.keys(), keysRead, peakBytes);
        return page;
    }

    private @Nullable Page nextPage() {
        endPage();
        lastRead = handedOverQueue.poll();
        if (lastRead != null) {
            return lastRead.handedOver();
        }
        lastRead = captures.peek();
        if (lastRead == null) {
            return null;
        }
        Page page = lastRead.nextPage();
        if (lastRead.isDone()) {
            captures.remove();
        }
        return page;
    }

    @Override
    public void close() {
        endPage();
        for (TableCapture capture = captures.poll(); capture != null; capture = captures.poll()) {
            while (!capture.isDone()) {
                capture.skipPage();
            }
        }
        keyspace.snapshotProgress = SnapshotProgress.NONE;
        keyspace.snapshotOpen = false;
    }

    private void endPage() {
        if (lastRead != null) {
            lastRead.endPage();
            lastRead = null;
        }
    }
}
