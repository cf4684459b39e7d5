package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.aof.SnapshotSource;
import dev.olivine.persistence.backlog.PositionMark;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.AtomicFile.BeforeRename;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.loading.TrialKeyspace;
import dev.olivine.persistence.rdb.DeadlineTrailer;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbReader;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Takes snapshots of the keyspace and writes them to files, for saves and for the log's bases.
 *
 * <p>It runs on the {@link PersistenceExecutor}, so there is one snapshot at a time, and the facts
 * about the latest are kept in fields. Taking one locks every shard for a moment. Writing it locks
 * one shard at a time, while units go on.
 */
public final class Snapshotter implements SnapshotSource, TrialKeyspace {
    private static final long YIELD_INTERVAL_NANOS = 750_000;
    private static final long MAX_RETAINED_BYTES = 256 * 1024;

    private final Disk disk;
    private final ValueFiles values;
    private final Keyspace keyspace;
    private final LockedKeyspace locked;
    private final LogQueue queue;
    private final ReplicationStream stream;
    private final AtomicReference<StreamPosition> loadedPosition =
            new AtomicReference<>(StreamPosition.NONE);
    private final InstantSource clock;
    private volatile boolean cancelled;
    private volatile long retainedByLastDump;
    private volatile long retainedByLastBase;
    private long logPosition;
    private @Nullable BackgroundSave backgroundSave;
    private @Nullable Path readyFile;
    private StreamPosition streamPosition = StreamPosition.NONE;
    private long changesAtSnapshot;
    private long flushesAtSnapshot;
    private long snapshotMillis;
    private long lastYieldNanos = System.nanoTime();

    /** Counts the flushes that a refill made or replayed, which are not new ones. */
    private long repeatedFlushes;

    public Snapshotter(
            Disk disk,
            ValueFiles values,
            Keyspace keyspace,
            LogQueue queue,
            ReplicationStream stream,
            InstantSource clock) {
        this.stream = stream;
        this.values = values;
        this.keyspace = keyspace;
        this.disk = disk;
        this.locked = LockedKeyspace.ignoringExpiry(keyspace, values);
        this.queue = queue;
        this.clock = clock;
    }

    @Override
    public void exclusively(IoStep step) throws IOException {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            step.run();
        } finally {
            locked.unlock();
        }
    }

    /** As {@link #exclusively}, for a step that itself takes snapshots or refills the keyspace. */
    void withoutUnits(IoStep step) throws IOException {
        LockedKeyspace outer = LockedKeyspace.ignoringExpiry(keyspace, values);
        outer.lock(Keyspace.ALL_SHARDS);
        try {
            step.run();
        } finally {
            outer.unlock();
        }
    }

    @Override
    public <T> TakenSnapshot<T> takeSnapshotWith(long increment, Supplier<T> whileLocked) {
        return take(
                () -> {
                    if (keyspace.valuesOnDisk()) {
                        locked.tiering()
                                .beginRelocation(
                                        address -> !ValueFiles.inSameFile(address, increment));
                    }
                    return whileLocked.get();
                });
    }

    /** Takes a snapshot that will not be a base, and runs an action before any unit runs again. */
    public Snapshot takeSnapshot(Runnable whileLocked) {
        return take(() -> {
                    whileLocked.run();
                    return true;
                })
                .snapshot();
    }

    private <T> TakenSnapshot<T> take(Supplier<T> whileLocked) {
        return locked(
                () -> {
                    if (stream.exists()) {
                        queue.enterStream();
                    }
                    streamPosition = stream.dataPosition();
                    changesAtSnapshot = KeyspaceTotals.of(locked).changes();
                    snapshotMillis = clock.millis();
                    flushesAtSnapshot = locked.whole().flushes() - repeatedFlushes;
                    TakenSnapshot<T> taken =
                            new TakenSnapshot<>(
                                    locked.whole().snapshot(),
                                    whileLocked.get(),
                                    snapshotMillis,
                                    flushesAtSnapshot);
                    // Its place in the stream also counts messages, which stamp no shard.
                    logPosition = Math.max(locked.logPosition(), queue.unsettledInStream());
                    return taken;
                });
    }

    /** Empties the keyspace and fills it again, with no unit running in between. */
    public void refill(Runnable load) {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            long flushes = locked.whole().flushes();
            locked.whole().clear();
            locked.whole().setLibraries(List.of());
            locked.whole().dropAuxiliary(_ -> true);
            locked.stamp(0);
            loadedPosition.set(StreamPosition.NONE);
            locked.memory().publish();
            locked.commitChanges();
            load.run();
            repeatedFlushes += locked.whole().flushes() - flushes;
        } finally {
            locked.unlock();
        }
    }

    @Override
    public Snapshot takeSnapshot() {
        return takeSnapshot(() -> {});
    }

    @Override
    public void startOver() {
        refill(() -> {});
        repeatedFlushes = locked(locked.whole()::flushes);
        values.retireAllBut(List.of());
    }

    /**
     * Holds where the data that was loaded last stood in the replication stream. Loaders set it.
     */
    public AtomicReference<StreamPosition> loadedPosition() {
        return loadedPosition;
    }

    /**
     * Returns whether there is no key, no function library and nothing of an extension's. Any
     * thread may call it.
     */
    public boolean holdsNothing() {
        LockedKeyspace all = LockedKeyspace.ignoringExpiry(keyspace, values);
        all.lock(Keyspace.ALL_SHARDS);
        try {
            return keyspace.libraries().isEmpty()
                    && !keyspace.hasAuxiliary()
                    && IntStream.range(0, keyspace.databases())
                            .allMatch(index -> all.database(index).size() == 0);
        } finally {
            all.unlock();
        }
    }

    /** Returns the keyspace's count of changes. */
    long changes() {
        return locked(() -> KeyspaceTotals.of(locked).changes());
    }

    /** Returns an upper bound for the size of a snapshot, which is close if values are long. */
    long liveBytes() {
        return locked(() -> locked.memory().usedBytes() + locked.tiering().cold().bytes());
    }

    /**
     * Returns an upper bound for the heap in use after a relocation, which copies every entry that
     * an open cursor still shows.
     */
    long heapBytesAfterRelocation() {
        return locked(
                () ->
                        locked.memory().usedBytes()
                                + keyspace.pinnedBytes()
                                + (keyspace.hasOrderedSnapshots()
                                        ? locked.tiering().cold().heapBytes()
                                        : 0));
    }

    /** Returns where the latest snapshot stands in the replication stream. */
    StreamPosition positionAtSnapshot() {
        return streamPosition;
    }

    /** Returns the count of changes at the latest snapshot. */
    long changesAtSnapshot() {
        return changesAtSnapshot;
    }

    /**
     * Returns how often a database had been flushed by the latest snapshot, in this run or in the
     * log that it loaded.
     */
    long flushesAtSnapshot() {
        return flushesAtSnapshot;
    }

    /** Writes the latest snapshot as an RDB file, durably and atomically. */
    public void writeDump(Snapshot snapshot, Path file, BeforeRename lastStep) throws IOException {
        RdbDialect dialect = dialectOfDump(snapshot);
        writeFile(file, out -> write(out, snapshot, dialect, null), lastStep);
        retainedByLastDump = keyspace.snapshotProgress().peakRetainedBytes();
    }

    public static RdbDialect dialectOfDump(Snapshot snapshot) {
        // Redis and Valkey would ignore a trailer here, and so keep the fields for ever.
        return RdbDialect.of(snapshot);
    }

    /** Writes the latest snapshot as an RDB file to any stream. */
    public void writeTo(OutputStream out, Snapshot snapshot, RdbDialect dialect)
            throws IOException {
        write(out, snapshot, dialect, null);
    }

    @Override
    public void writeBase(Snapshot snapshot, Path file) throws IOException {
        RdbDialect dialect =
                snapshot.hasRedisOnlyStreams() ? RdbDialect.REDIS_8_8 : RdbDialect.COMMON;
        try (DeadlineTrailer trailer =
                dialect.holds(snapshot) ? null : new DeadlineTrailer(disk, file)) {
            writeFile(file, out -> write(out, snapshot, dialect, trailer), BeforeRename.NOTHING);
        }
        retainedByLastBase = keyspace.snapshotProgress().peakRetainedBytes();
    }

    /**
     * Runs a step whose first dump or base is not written, because a file can be moved to its
     * place.
     *
     * @param file a synced file that holds exactly the data, or null. No unit may be writing.
     */
    public void withReadyFile(@Nullable Path file, IoStep step) throws IOException {
        readyFile = file;
        try {
            step.run();
        } finally {
            readyFile = null;
        }
    }

    private void writeFile(Path file, AtomicFile.FileContent content, BeforeRename lastStep)
            throws IOException {
        if (moveReadyFileTo(AtomicFile.temporary(file))) {
            AtomicFile.replace(disk, file, lastStep);
        } else {
            AtomicFile.write(disk, file, content, lastStep);
        }
    }

    private boolean moveReadyFileTo(Path target) {
        Path ready = readyFile;
        readyFile = null;
        try {
            if (ready != null) {
                disk.rename(ready, target);
            }
            return ready != null;
        } catch (IOException e) {
            return false; // The log's directory may be on another file system.
        }
    }

    /** Returns the most bytes that old values took while the last dump was written. */
    public long retainedByLastDump() {
        return retainedByLastDump;
    }

    /** Returns the most bytes that old values took while the last base was written. */
    public long retainedByLastBase() {
        return retainedByLastBase;
    }

    private void write(
            OutputStream out,
            Snapshot snapshot,
            RdbDialect dialect,
            @Nullable DeadlineTrailer trailer)
            throws IOException {
        // The snapshot must hold no write that the log may yet lose.
        if (!queue.awaitKept(logPosition)) {
            throw new IOException("the append-only file failed");
        }
        RdbWriter rdb = new RdbWriter(out, dialect);
        SnapshotFile.begin(rdb, snapshotMillis);
        PositionMark.writeFields(streamPosition, rdb);
        if (trailer != null) {
            rdb.auxField(DeadlineTrailer.AUX_FIELD, 1);
        }
        rdb.auxiliary(snapshot.auxiliary());
        rdb.libraries(snapshot.libraries());
        for (Snapshot.Page page = next(snapshot); page != null; page = next(snapshot)) {
            try {
                rdb.write(page, snapshot);
            } catch (UnreadableValueException e) {
                // Leaving the key out would lose it, and silently.
                throw new DataException(String.valueOf(e.getMessage()));
            }
            if (trailer != null) {
                trailer.add(page);
            }
        }
        rdb.finish();
        if (trailer != null) {
            trailer.appendTo(out);
        }
    }

    @Override
    public void relocate(Path base) throws IOException {
        if (keyspace.valuesOnDisk()) {
            ValueRelocator relocator =
                    new ValueRelocator(keyspace, values.addressOf(base), this::checkNotCancelled);
            try (InputStream in = disk.read(base, 0)) {
                new RdbReader(in, base.toString(), disk.size(base), keyspace.databases(), relocator)
                        .read();
                relocator.relocateMoved();
            } finally {
                endRelocation();
            }
        }
    }

    @Override
    public void endRelocation() {
        if (keyspace.valuesOnDisk()) {
            locked.lock(Keyspace.ALL_SHARDS);
            try {
                locked.tiering().endRelocation();
            } finally {
                locked.unlock();
            }
        }
    }

    /** Makes every write fail from now on, or lets them succeed again. Any thread may call it. */
    public void cancel(boolean cancelled) {
        this.cancelled = cancelled;
    }

    /** Runs a step whose writing of a snapshot fails once a save is cancelled. */
    void onBehalfOf(BackgroundSave save, IoStep step) throws IOException {
        backgroundSave = save;
        try {
            step.run();
        } finally {
            backgroundSave = null;
        }
    }

    /** Throws if the save that is running has been cancelled. From now on it cannot be. */
    void commitSave() throws InterruptedIOException {
        if (backgroundSave != null) {
            backgroundSave.commit();
        }
    }

    private <T> T locked(Supplier<T> work) {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            return work.get();
        } finally {
            locked.unlock();
        }
    }

    private Snapshot.@Nullable Page next(Snapshot snapshot) throws IOException {
        checkNotCancelled();
        yieldIfDue();
        return snapshot.next();
    }

    /**
     * Yields the core now and then, because with none to spare this thread's time adds to every
     * client's wait. It does not yield while the old values that the snapshot retains are piling
     * up.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    private void yieldIfDue() {
        if (System.nanoTime() - lastYieldNanos > YIELD_INTERVAL_NANOS
                && keyspace.retainedBytes() < MAX_RETAINED_BYTES) {
            Thread.yield();
            lastYieldNanos = System.nanoTime();
        }
    }

    private void checkNotCancelled() throws IOException {
        if (cancelled || (backgroundSave != null && backgroundSave.isCancelled())) {
            throw new InterruptedIOException("cancelled");
        } else if (queue.isBroken()) {
            // Clients are waiting for the rewind, which needs this thread.
            throw new IOException("the append-only file failed");
        }
    }
}
