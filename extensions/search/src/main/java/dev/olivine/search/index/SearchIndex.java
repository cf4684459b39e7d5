package dev.olivine.search.index;

import dev.olivine.search.expression.DocumentFilter;
import dev.olivine.search.index.FieldValues.UnsuitableValueException;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.source.DocumentReader;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionHost;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One index, and how it follows its keys. A change passes three stages:
 *
 * <ol>
 *   <li>The write <b>marks</b> its key in {@link ChangedKeys}. So does the scan of a new index.
 *   <li>With every shard locked, a few marked keys are <b>captured</b>: their fields are copied to
 *       a queue.
 *   <li>With the writer's lock, that queue is <b>applied</b>, and a new {@link IndexView}
 *       published.
 * </ol>
 *
 * <p>A background thread does the last two, and so does each query for whatever was marked before
 * it. Nobody locks a shard while holding the writer's lock. So a transaction, which holds every
 * shard, can catch up as well.
 */
public final class SearchIndex {
    /** The most keys that are captured, and the longest time that it takes, under one lock. */
    private static final int STEP_KEYS = 128;

    private static final long STEP_NANOS = 500_000;
    private static final long SCANNED = -1;

    /** The documents that could not be indexed, and the latest of them. */
    public record IndexingFailures(long count, String reason, Bytes key) {}

    /** A key's new state, which is null if it does not belong in the index. */
    private record KeyUpdate(FollowedKey key, @Nullable CapturedDocument document, long deadline) {}

    private final IndexDefinition definition;
    private final ExtensionHost host;
    private final DocumentFilter filter;
    private final ChangedKeys keys = new ChangedKeys();
    private final Queue<KeyUpdate> updates = new ConcurrentLinkedQueue<>();
    private final VectorFields vectors;
    private final ReentrantLock writerLock = new ReentrantLock(true);

    /** {@link #writerLock} guards it. */
    private final IndexWriter writer;

    /** These two are used with every shard locked. */
    private final DocumentReader reader;

    private long capturedBytes;

    /** Distinct short words take a hundred times their length to index, all at once. */
    private final long maxDocumentBytes = Runtime.getRuntime().maxMemory() / 512;

    /** The keys that the heap had no room to index. */
    private final Queue<Bytes> postponed = new ConcurrentLinkedQueue<>();

    private final AtomicLong retries = new AtomicLong();
    private final AtomicLong scannedKeys = new AtomicLong();
    private volatile long scanCursor;
    private volatile long keysToScan = 1;

    /** The number of marks after the scan's last. */
    private volatile long marksOfScan;

    private volatile IndexView view;
    private volatile long earliestDeadline = Long.MAX_VALUE;
    private volatile IndexingFailures failures = new IndexingFailures(0, "N/A", Bytes.of("N/A"));
    private volatile boolean isClosed;

    /** What the keyspace counts for it. It changes under this object's monitor. */
    private volatile long countedBytes;

    SearchIndex(IndexDefinition definition, ExtensionHost host) {
        this.definition = definition;
        this.host = host;
        this.filter = new DocumentFilter(definition);
        this.reader = new DocumentReader(definition.rule().keyType(), this::countCaptured);
        this.vectors = new VectorFields(definition.fields());
        this.writer = new IndexWriter(definition, host.keyspace(), vectors);
        this.view = writer.publish();
        count(writer.heapBytes());
    }

    /** Throws a {@link CommandException} if no index can be made of a definition. */
    public static void check(IndexDefinition definition) {
        DocumentReader.checkPaths(definition);
        DocumentFilter.check(definition);
    }

    public IndexDefinition definition() {
        return definition;
    }

    public VectorFields vectors() {
        return vectors;
    }

    /** Returns what is indexed so far, which may lack recent writes. */
    public IndexView view() {
        return view;
    }

    /** Returns whether the keys that it began with are still being indexed. */
    public boolean isBuilding() {
        return scanCursor != SCANNED || keys.taken() < marksOfScan;
    }

    /** Returns about how much of the build is done, from 0 to 1. */
    public double progress() {
        return isBuilding() ? Math.min((double) scannedKeys.get() / keysToScan, 0.99) : 1;
    }

    /** Returns whether some keys are left out because the heap is full. */
    public boolean lacksMemory() {
        return !postponed.isEmpty();
    }

    /** Returns how often a key that was left out for lack of memory has been marked again. */
    public long retries() {
        return retries.get();
    }

    /** Returns whether it was dropped or replaced, or the server is stopping. */
    public boolean isClosed() {
        return isClosed;
    }

    public IndexingFailures failures() {
        return failures;
    }

    /** Returns the part of {@link #heapBytes} that is the names of its keys. */
    public long keyBytes() {
        return keys.heapBytes();
    }

    public long heapBytes() {
        return countedBytes;
    }

    /** Leaves out the keys that exist and are not written again. Every shard must be locked. */
    public void skipScan() {
        scanCursor = SCANNED;
    }

    /**
     * Indexes all that was written or has expired before this call, and returns a view with it.
     *
     * @param checkpoint runs between steps, and may throw to end the wait
     */
    public IndexView catchUp(ShardAccess shards, Runnable checkpoint) {
        while (scanCursor != SCANNED && !isClosed) {
            step(shards, checkpoint);
            checkpoint.run();
        }
        applyMarked(shards, checkpoint);
        markOverdue(shards, checkpoint);
        applyMarked(shards, checkpoint);
        return view;
    }

    private void applyMarked(ShardAccess shards, Runnable checkpoint) {
        long wanted = keys.marks();
        while (keys.taken() < wanted && !isClosed) {
            step(shards, checkpoint);
            checkpoint.run();
        }
        apply(checkpoint);
    }

    /** Does a little of what there is to do, and returns false if there was nothing. */
    public boolean work(ShardAccess shards) {
        if (isClosed) {
            return false;
        } else if (scanCursor == SCANNED && keys.taken() == keys.marks() && updates.isEmpty()) {
            if (lacksMemory() && host.heapHasRoom().getAsBoolean()) {
                markOverdue(shards, () -> {});
            }
            return false;
        }
        step(shards, () -> {});
        return true;
    }

    /** Notes a key's new value. Its shard must be locked. */
    void written(Entry entry) {
        Bytes name = entry.key();
        if (definition.rule().covers(name)) {
            keys.mark(name, DocumentReader.hasType(entry, definition.rule().keyType()));
        }
    }

    /** Notes any other change of a key. Its shard must be locked. */
    void changed(Bytes name, boolean mayBelong) {
        if (definition.rule().covers(name)) {
            keys.mark(name, mayBelong);
        }
    }

    synchronized void close() {
        isClosed = true;
        count(0);
    }

    private void step(ShardAccess shards, Runnable checkpoint) {
        shards.withEveryShard(this::capture);
        apply(checkpoint);
    }

    /** Marks the keys that have expired, and those that were postponed. */
    private void markOverdue(ShardAccess shards, Runnable checkpoint) {
        List<Bytes> overdue = new ArrayList<>();
        if (earliestDeadline != Long.MAX_VALUE) {
            long nowMillis = host.keyspace().tick();
            if (earliestDeadline <= nowMillis) {
                asWriter(
                        checkpoint,
                        () -> writer.due(nowMillis).forEach(key -> overdue.add(key.name)));
            }
        }
        if (!overdue.isEmpty() || lacksMemory()) {
            shards.withEveryShard(
                    locked -> {
                        overdue.forEach(name -> keys.mark(name, false));
                        while (lacksMemory() && host.heapHasRoom().getAsBoolean()) {
                            keys.mark(postponed.remove(), true);
                            retries.incrementAndGet();
                        }
                    });
        }
    }

    private void capture(LockedKeyspace locked) {
        if (scanCursor != SCANNED && keys.marks() - keys.taken() < STEP_KEYS) {
            scan(locked.database(0));
        }
        long start = System.nanoTime();
        for (int i = 0; i < STEP_KEYS && (i == 0 || System.nanoTime() - start < STEP_NANOS); i++) {
            FollowedKey key = keys.take();
            if (key == null) {
                return;
            }
            capturedBytes = 0;
            try {
                updates.add(capture(locked, key));
            } catch (CommandException e) {
                updates.add(new KeyUpdate(key, null, Long.MAX_VALUE));
                noteFailure(key, e.reply());
            }
            keys.countTaken();
        }
    }

    private KeyUpdate capture(LockedKeyspace locked, FollowedKey key) {
        SourceDocument source = reader.open(locked, key.name);
        if (source == null) {
            // Looking it up may have removed it as expired, which has marked it again.
            if (!key.isChanged) {
                keys.forget(key);
            }
            return new KeyUpdate(key, null, Long.MAX_VALUE);
        }
        return new KeyUpdate(
                key,
                filter.test(key.name, source) ? CapturedDocument.of(source, definition) : null,
                source.deadline());
    }

    private void scan(Database db) {
        if (scanCursor == 0) {
            keysToScan = Math.max(db.size(), 1);
        }
        long next =
                db.search()
                        .scan(
                                scanCursor,
                                STEP_KEYS,
                                KeyRange.ALL,
                                entry -> {
                                    scannedKeys.incrementAndGet();
                                    written(entry);
                                });
        marksOfScan = keys.marks();
        scanCursor = next == 0 ? SCANNED : next;
    }

    private void apply(Runnable checkpoint) {
        // With nothing queued and nobody writing, the view has all that was captured.
        if (!updates.isEmpty() || writerLock.isLocked()) {
            asWriter(checkpoint, this::applyUpdates);
        }
    }

    private void applyUpdates() {
        for (KeyUpdate update = updates.poll(); update != null; update = updates.poll()) {
            try {
                if (update.document() == null) {
                    writer.remove(update.key(), update.deadline());
                } else if (!host.heapHasRoom().getAsBoolean()) {
                    writer.remove(update.key(), Long.MAX_VALUE);
                    postponed.add(update.key().name);
                } else {
                    writer.put(update.key(), update.document());
                    // One document can fill the heap, so the next must see it counted.
                    count(writer.heapBytes() + keys.heapBytes());
                }
            } catch (UnsuitableValueException e) {
                noteFailure(update.key(), String.valueOf(e.getMessage()));
            }
        }
        view = writer.publish();
        earliestDeadline = writer.earliestDeadline();
        count(writer.heapBytes() + keys.heapBytes());
    }

    private void asWriter(Runnable checkpoint, Runnable action) {
        try {
            while (!writerLock.tryLock(10, TimeUnit.MILLISECONDS)) {
                checkpoint.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CommandException.error("the query was interrupted");
        }
        try {
            action.run();
        } finally {
            writerLock.unlock();
        }
    }

    private synchronized void noteFailure(FollowedKey key, String reason) {
        failures = new IndexingFailures(failures.count() + 1, reason, key.name);
    }

    private void countCaptured(long bytes) {
        capturedBytes += bytes;
        if (capturedBytes > maxDocumentBytes) {
            throw new CommandException(
                    "The indexed fields take more than " + (maxDocumentBytes >> 10) + " KB");
        }
    }

    private synchronized void count(long heapBytes) {
        long counted = isClosed ? 0 : heapBytes;
        host.keyspace().countExtensionBytes(counted - countedBytes);
        countedBytes = counted;
    }
}
