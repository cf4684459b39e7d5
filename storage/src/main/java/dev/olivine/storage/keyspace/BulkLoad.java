package dev.olivine.storage.keyspace;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Stores a great many strings, with the shards in parallel. One thread adds them.
 *
 * <p>One at a time, each would cost a cache miss in its table, and another when the collector
 * follows the table to it. So entries wait in a row for each shard, which the collector reads in
 * order, until there are enough to be worth bringing a table into the cache.
 */
public final class BulkLoad implements AutoCloseable {
    private static final int MAX_ROW = 16 * 1024;

    /** A flush of fewer entries than this stays on the calling thread. */
    private static final int MIN_PARALLEL = 10_000;

    private static final class Row {
        PackedEntry[] entries = {};
        long[] hashes = {};
        int size;

        /** The size of the waiting entries, which the keyspace already counts as used. */
        long heapBytes;
    }

    private final Keyspace keyspace;
    private final Executor threads;
    private final Row[] rows = new Row[Keyspace.SHARDS];
    private int database;
    private int waiting;

    public BulkLoad(Keyspace keyspace, Executor threads) {
        this.keyspace = keyspace;
        this.threads = threads;
        Arrays.setAll(rows, _ -> new Row());
    }

    /**
     * Adds a string, which will replace whatever its key holds.
     *
     * @param address where it lies on disk, or {@code ValueLocation.NO_ADDRESS}
     */
    public void add(int database, Key key, Bytes value, long deadline, long address) {
        Row row = rows[key.shard()];
        if (row.size == MAX_ROW || database != this.database) {
            flush();
            this.database = database;
        }
        if (row.size == row.hashes.length) {
            row.entries = Arrays.copyOf(row.entries, Math.max(4 * row.size, 16));
            row.hashes = Arrays.copyOf(row.hashes, row.entries.length);
        }
        PackedEntry packed =
                keyspace.placement.backsOnDisk(value)
                        ? EntryLayout.diskBacked(key, value, deadline, address)
                        : EntryLayout.loneString(key, value, deadline);
        row.entries[row.size] = packed;
        row.hashes[row.size++] = key.hash();
        waiting++;
        row.heapBytes += packed.heapBytes();
        keyspace.usedBytes.addAndGet(packed.heapBytes());
    }

    /** Stores all that were added. */
    public void flush() {
        boolean parallel =
                waiting >= MIN_PARALLEL
                        && Arrays.stream(keyspace.shards).noneMatch(its -> its.lock.isMine());
        CompletableFuture<?>[] stored = new CompletableFuture<?>[rows.length];
        for (int shard = 0; shard < rows.length; shard++) {
            int index = shard;
            stored[shard] =
                    CompletableFuture.runAsync(
                            () -> store(index), parallel ? threads : Runnable::run);
        }
        CompletableFuture.allOf(stored).join();
        waiting = 0;
    }

    /** Takes any entries that were not stored off the keyspace's memory count. */
    @Override
    public void close() {
        keyspace.usedBytes.addAndGet(-Arrays.stream(rows).mapToLong(row -> row.heapBytes).sum());
    }

    private void store(int shard) {
        Row row = rows[shard];
        if (row.size == 0) {
            return;
        }
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(1L << shard);
        try {
            locked.memory.grownBytes -= row.heapBytes;
            row.heapBytes = 0;
            Database db = locked.database(database);
            for (int i = 0; i < row.size; i++) {
                PackedEntry packed = row.entries[i];
                Key key =
                        new Key(
                                packed.array(),
                                packed.keyOffset(),
                                packed.keyLength(),
                                row.hashes[i]);
                if (packed.isDiskBacked()) {
                    db.write(key, table -> table.put(key, packed));
                } else {
                    db.put(key, packed.value(), packed.deadline());
                }
            }
        } finally {
            locked.unlock();
        }
        Arrays.fill(row.entries, 0, row.size, null);
        row.size = 0;
    }
}
