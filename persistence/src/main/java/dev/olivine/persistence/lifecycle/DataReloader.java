package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.persistence.rdb.SnapshotFile;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Snapshot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Replaces the data with what its own files hold, which shows a test whether they are right.
 *
 * <p>No unit runs between the writing and the loading, so the data stays the same, and neither the
 * log nor a replica need hear of it. Memory is emptied only once a snapshot has been written that
 * can fill it again. The public methods wait for the {@link PersistenceExecutor}, and must be
 * called with no shard locked.
 */
public final class DataReloader {
    private final Disk disk;
    private final DirectoryLayout layout;
    private final Keyspace keyspace;
    private final PersistenceExecutor executor;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final SaveScheduler saves;
    private final Supplier<FileLoadTarget> loaders;
    private final PersistenceHost host;

    public DataReloader(
            Disk disk,
            DirectoryLayout layout,
            Keyspace keyspace,
            PersistenceExecutor executor,
            DataDirectory directory,
            Snapshotter snapshotter,
            SaveScheduler saves,
            Supplier<FileLoadTarget> loaders,
            PersistenceHost host) {
        this.disk = disk;
        this.layout = layout;
        this.keyspace = keyspace;
        this.executor = executor;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.saves = saves;
        this.loaders = loaders;
        this.host = host;
    }

    /** Saves the dump, and loads it. */
    public void throughDump() throws IOException {
        alone(
                () -> {
                    saves.run(() -> {});
                    Path dump = layout.dump();
                    var _ =
                            SnapshotFile.verify(
                                    disk, dump, disk.size(dump), host.maxLoadBytes() / 2);
                    loadOrAbort(dump);
                    saves.noteLoaded(false);
                });
    }

    /** Loads the log. If that fails, the data is as it was. */
    public void fromLog() throws IOException {
        alone(
                () -> {
                    AppendOnlyLog log = directory.log();
                    if (log == null || log.hasFailed()) {
                        throw new DataException(
                                "the append-only file is off, or cannot be written");
                    }
                    Path copy = layout.dataBeforeSync();
                    // This also waits until the log has all that the snapshot shows.
                    try (Snapshot snapshot = snapshotter.takeSnapshot()) {
                        snapshotter.writeDump(snapshot, copy, AtomicFile.BeforeRename.NOTHING);
                    }
                    try {
                        log.sync();
                        loadOrGoBack(log, copy);
                    } finally {
                        disk.delete(copy);
                    }
                });
    }

    private void loadOrGoBack(AppendOnlyLog log, Path copy) throws IOException {
        try {
            refill(() -> log.reload(loaders.get()));
        } catch (IOException e) {
            loadOrAbort(copy);
            throw e;
        }
    }

    private void loadOrAbort(Path snapshot) throws IOException {
        try {
            refill(() -> loaders.get().loadSnapshot(snapshot, disk.size(snapshot)));
        } catch (IOException e) {
            host.abort(e); // Before any unit can see the half-loaded keyspace.
            throw new UncheckedIOException(e);
        }
    }

    private void refill(IoStep load) throws IOException {
        try {
            snapshotter.refill(
                    () -> {
                        try {
                            load.run();
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void alone(IoStep step) throws IOException {
        if (keyspace.valuesOnDisk()) {
            // The values would be left in a snapshot that is then replaced or deleted.
            throw new DataException("it is not supported with values-on-disk");
        }
        executor.call(() -> snapshotter.withoutUnits(step));
    }
}
