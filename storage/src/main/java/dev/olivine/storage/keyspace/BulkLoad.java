package dev.olivine.storage.keyspace;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.SlabAllocator;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;

/**
 * Stores a great many strings and compact collections, with the shards in parallel. One thread adds
 * them, with no unit of its own running.
 *
 * <p>One at a time, each would cost a lock and a cache miss in its table. So they wait in a batch
 * for each shard. A full batch goes to another thread, which touches all its slots first so that
 * their misses overlap. Each shard has two batches, which take turns at being filled and stored.
 */
public final class BulkLoad implements AutoCloseable {
    private static final int BATCH_BYTES = 16 * 1024;
    private static final int BATCH_KEYS = 256;

    /**
     * A longer key and value are stored at once, since copying them would cost more than a miss.
     */
    private static final int MAX_BATCHED_BYTES = 1024;

    private final class ShardBatch {
        /** Each key, and then its value. */
        final byte[] bytes = new byte[BATCH_BYTES];

        final int[] keyEnds = new int[BATCH_KEYS];
        final int[] valueEnds = new int[BATCH_KEYS];
        final ValueType[] types = new ValueType[BATCH_KEYS];
        final long[] hashes = new long[BATCH_KEYS];
        final long[] deadlines = new long[BATCH_KEYS];
        final LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        int database;
        int size;
        int end;

        /** Keeps the compiler from removing the reads that bring slots into the cache. */
        @SuppressWarnings("UnusedVariable")
        int touched;

        boolean takes(int database, int length) {
            return size == 0
                    || (database == this.database
                            && size < BATCH_KEYS
                            && end + length <= BATCH_BYTES);
        }

        void add(int database, Key key, ValueType type, Bytes value, long deadline) {
            this.database = database;
            // Storing a reference costs a collector's barrier, and the type seldom changes.
            if (types[size] != type) {
                types[size] = type;
            }
            key.copyTo(bytes, end);
            keyEnds[size] = end + key.length();
            value.copyTo(bytes, keyEnds[size]);
            end = keyEnds[size] + value.length();
            valueEnds[size] = end;
            hashes[size] = key.hash();
            deadlines[size++] = deadline;
        }

        /** Returns this batch, which is then empty. */
        ShardBatch store(int shard) {
            locked.lock(1L << shard);
            try {
                KeyTable table = locked.shard(shard).table(database);
                if (table != null) {
                    table.directory.splitFor(expectedKeys.get(database) / Keyspace.SHARDS);
                    touched = table.touchSlots(hashes, size);
                }
                Database db = locked.database(database);
                for (int i = 0; i < size; i++) {
                    put(db, i);
                }
            } finally {
                locked.unlock();
            }
            size = 0;
            end = 0;
            return this;
        }

        private void put(Database db, int index) {
            int start = index == 0 ? 0 : valueEnds[index - 1];
            Key key = new Key(bytes, start, keyEnds[index] - start, hashes[index]);
            Bytes value = new Bytes(bytes, keyEnds[index], valueEnds[index] - keyEnds[index]);
            KeyTable table = db.keys.tableToWrite(key);
            // Nearly every key is new. Adding it is far less code to compile than a full write.
            if (table.find(key) == SlabAllocator.NULL) {
                db.keys.written(
                        key, table, table.add(key, types[index], value, deadlines[index]), true);
            } else {
                db.put(key, types[index], value, deadlines[index]);
            }
        }
    }

    private final Keyspace keyspace;

    /** Null if the thread that adds must also store. */
    private final @Nullable Executor threads;

    private final AtomicLongArray expectedKeys;
    private final LockedKeyspace locked;
    private final @Nullable ShardBatch[] filling = new ShardBatch[Keyspace.SHARDS];

    /** For each shard, the batch that another thread is storing, or has stored. */
    private final List<@Nullable CompletableFuture<ShardBatch>> storing =
            new ArrayList<>(Collections.nCopies(Keyspace.SHARDS, null));

    /** Takes the threads that store, or null to store on the thread that adds. */
    public BulkLoad(Keyspace keyspace, @Nullable Executor threads) {
        this.keyspace = keyspace;
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        this.expectedKeys = new AtomicLongArray(keyspace.databases());
        // Other threads could not get the shards of a caller that is reloading under its locks.
        this.threads = keyspace.locks.holdsAny() ? null : threads;
    }

    /** Says how many keys a database will have, so that its tables need not grow by steps. */
    public void expectKeys(int database, long keys) {
        expectedKeys.set(database, keys);
    }

    /**
     * Adds a string, which will replace whatever its key holds.
     *
     * @param address where it lies on disk, or {@code ValueLocation.NO_ADDRESS}
     */
    public void add(int database, Key key, Bytes value, long deadline, long address) {
        if (keyspace.placement.backsOnDisk(value)) {
            PackedEntry entry = EntryLayout.diskBacked(key, value, deadline, address);
            storeNow(database, key, db -> db.keys.write(key, table -> table.put(key, entry)));
        } else {
            add(database, key, ValueType.STRING, value, deadline);
        }
    }

    /** Adds a string that stays in memory, or a compact collection in its stored form. */
    public void add(int database, Key key, ValueType type, Bytes value, long deadline) {
        if ((long) key.length() + value.length() <= MAX_BATCHED_BYTES) {
            batchFor(key.shard(), database, key.length() + value.length())
                    .add(database, key, type, value, deadline);
        } else {
            storeNow(database, key, db -> db.put(key, type, value, deadline));
        }
    }

    /** Stores all that were added. */
    public void flush() {
        for (int shard = 0; shard < Keyspace.SHARDS; shard++) {
            flush(shard);
        }
    }

    /**
     * Waits for the other threads, so that a load that has failed changes nothing afterwards. Their
     * own failures are thrown by {@link #add} or {@link #flush}, not here.
     */
    @Override
    public void close() {
        for (CompletableFuture<ShardBatch> batch : storing) {
            if (batch != null) {
                var _ = batch.handle((_, _) -> true).join();
            }
        }
    }

    private void storeNow(int database, Key key, Consumer<Database> store) {
        flush(key.shard());
        locked.lock(key.shardSet());
        try {
            store.accept(locked.database(database));
        } finally {
            locked.unlock();
        }
    }

    private ShardBatch batchFor(int shard, int database, int length) {
        ShardBatch batch = filling[shard];
        return batch != null && batch.takes(database, length) ? batch : emptyBatch(shard);
    }

    /** Has the batch that a shard was filling stored, and returns the one to fill next. */
    private ShardBatch emptyBatch(int shard) {
        ShardBatch batch = filling[shard];
        if (batch != null && threads == null) {
            return batch.store(shard);
        }
        ShardBatch spare = awaitStored(shard);
        if (batch != null) {
            storing.set(shard, CompletableFuture.supplyAsync(() -> batch.store(shard), threads));
        }
        ShardBatch next = spare == null ? new ShardBatch() : spare;
        filling[shard] = next;
        return next;
    }

    private void flush(int shard) {
        var _ = awaitStored(shard);
        ShardBatch batch = filling[shard];
        if (batch != null && batch.size > 0) {
            var _ = batch.store(shard);
        }
    }

    private @Nullable ShardBatch awaitStored(int shard) {
        CompletableFuture<ShardBatch> stored = storing.get(shard);
        return stored == null ? null : stored.join();
    }
}
