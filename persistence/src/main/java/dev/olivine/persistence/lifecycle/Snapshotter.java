package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.LogQueue;
import dev.olivine.persistence.aof.SnapshotSource;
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
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/** Cuts the keyspace and writes the cuts to files, for saves and for the log's bases. */
public final class Snapshotter implements SnapshotSource, TrialKeyspace {
    private static final long TURN_NANOS = 750_000;
    private static final long MAX_PILE_BYTES = 256 * 1024;

    private final Disk disk;
    private final ValueFiles values;
    private final Keyspace keyspace;
    private final LockedKeyspace locked;
    private final LogQueue queue;
    private final InstantSource clock;
    private volatile boolean cancelled;
    private long logPosition;
    private long changesAtCut;
    private long flushesAtCut;
    private long cutMillis;
    private long turnStartedNanos = System.nanoTime();

    /** Those that the keyspace counted while it was refilled. */
    private long repeatedFlushes;

    public Snapshotter(
            Disk disk, ValueFiles values, Keyspace keyspace, LogQueue queue, InstantSource clock) {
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

    @Override
    public <T> Cut<T> cutWith(Supplier<T> atTheCut) {
        return locked(
                () -> {
                    logPosition = locked.logPosition();
                    changesAtCut = KeyspaceTotals.of(locked).changes();
                    cutMillis = clock.millis();
                    flushesAtCut = locked.whole().flushes() - repeatedFlushes;
                    return new Cut<>(
                            locked.whole().snapshot(), atTheCut.get(), cutMillis, flushesAtCut);
                });
    }

    /** Empties the keyspace and fills it again, with no unit running in between. */
    public void refill(Runnable load) {
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            long flushes = locked.whole().flushes();
            locked.whole().clear();
            locked.whole().setLibraries(List.of());
            locked.stamp(0);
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
        return cut(() -> {});
    }

    @Override
    public void startOver() {
        refill(() -> {});
        repeatedFlushes = locked(locked.whole()::flushes);
        values.retireAllBut(List.of());
    }

    /** The keyspace's count of changes. */
    long changes() {
        return locked(() -> KeyspaceTotals.of(locked).changes());
    }

    /** At least the size that a snapshot would have, and with long values not much more. */
    long liveBytes() {
        return locked(() -> locked.memory().usedBytes() + locked.tiering().cold().bytes());
    }

    /** At most what the heap will hold once values have new addresses, which views must not see. */
    long heapBytesAfterRelocation() {
        return locked(
                () ->
                        locked.memory().usedBytes()
                                + keyspace.pinnedBytes()
                                + (keyspace.hasViews() ? locked.tiering().cold().heapBytes() : 0));
    }

    /** The count of changes at the latest cut. */
    long changesAtCut() {
        return changesAtCut;
    }

    /**
     * How often a database had been flushed by the latest cut, in this run or in the log that it
     * loaded.
     */
    long flushesAtCut() {
        return flushesAtCut;
    }

    /** Writes the latest snapshot as an RDB file, durably and atomically. */
    public void writeDump(Snapshot snapshot, Path file, BeforeRename lastStep) throws IOException {
        // The peers would ignore a trailer here, and so keep the fields for ever.
        write(
                snapshot,
                file,
                snapshot.hasFieldDeadlines() ? RdbDialect.VALKEY : RdbDialect.COMMON,
                null,
                lastStep);
    }

    @Override
    public void writeBase(Snapshot snapshot, Path file) throws IOException {
        try (DeadlineTrailer trailer =
                snapshot.hasFieldDeadlines() ? new DeadlineTrailer(disk, file) : null) {
            write(snapshot, file, RdbDialect.COMMON, trailer, BeforeRename.NOTHING);
        }
    }

    private void write(
            Snapshot snapshot,
            Path file,
            RdbDialect dialect,
            @Nullable DeadlineTrailer trailer,
            BeforeRename lastStep)
            throws IOException {
        // The cut must hold no write that the log may yet lose.
        if (!queue.awaitWritten(logPosition)) {
            throw new IOException("the append-only file failed");
        }
        AtomicFile.write(
                disk,
                file,
                out -> {
                    RdbWriter rdb = new RdbWriter(out, dialect);
                    SnapshotFile.begin(rdb, cutMillis);
                    if (trailer != null) {
                        rdb.note(DeadlineTrailer.NOTE, 1);
                    }
                    rdb.libraries(snapshot.libraries());
                    for (Snapshot.Page page = next(snapshot); page != null; page = next(snapshot)) {
                        try {
                            rdb.write(page);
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
                },
                lastStep);
    }

    @Override
    public void relocate(Path base, long increment) throws IOException {
        if (keyspace.valuesOnDisk()) {
            ValueRelocator relocator =
                    new ValueRelocator(
                            keyspace, values.addressOf(base), increment, this::checkWanted);
            try (InputStream in = disk.read(base, 0)) {
                new RdbReader(in, base.toString(), disk.size(base), keyspace.databases(), relocator)
                        .read();
            }
        }
    }

    /** Makes every write fail from now on, or lets them succeed again. Any thread may call it. */
    public void cancel(boolean cancelled) {
        this.cancelled = cancelled;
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
        checkWanted();
        giveWay();
        return snapshot.next();
    }

    /**
     * With no core to spare, each turn that this thread takes adds to every client's wait. So it
     * keeps them short, unless what writers hand over is piling up.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    private void giveWay() {
        if (System.nanoTime() - turnStartedNanos > TURN_NANOS
                && keyspace.retainedBytes() < MAX_PILE_BYTES) {
            Thread.yield();
            turnStartedNanos = System.nanoTime();
        }
    }

    private void checkWanted() throws IOException {
        if (cancelled) {
            throw new InterruptedIOException("cancelled");
        } else if (queue.isBroken()) {
            // Clients are waiting for the rewind, which needs this thread.
            throw new IOException("the append-only file failed");
        }
    }
}
