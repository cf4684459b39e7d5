package dev.olivine.persistence.sync;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.lifecycle.DataDirectory;
import dev.olivine.persistence.lifecycle.RewriteScheduler;
import dev.olivine.persistence.lifecycle.SaveScheduler;
import dev.olivine.persistence.lifecycle.Snapshotter;
import dev.olivine.persistence.loading.KeyspaceLoader;
import dev.olivine.persistence.loading.PersistenceHost;
import dev.olivine.storage.UserData;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.LongFunction;

/**
 * Puts a primary's snapshot in the place of the data, all or nothing. It runs on the {@code
 * PersistenceExecutor}.
 *
 * <p>The heap need not hold both data sets, because the old one waits on disk: in the log, or with
 * the log off in a copy made for the purpose. The new one is loaded, and then committed by an
 * ordinary rewrite or save, which takes over the received file if that can serve. No unit writes
 * meanwhile, so until that rewrite changes the manifest, the log is exactly the old data, for a
 * failure to reload and for a restart to find.
 */
public final class FullSyncInstaller {
    private static final Logger LOG = LoggerFactory.getLogger(FullSyncInstaller.class);

    /** Fills the empty keyspace with one data set. */
    interface SnapshotLoad {
        void run(KeyspaceLoader loader) throws IOException;
    }

    private final Disk disk;
    private final DirectoryLayout layout;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final SaveScheduler saves;
    private final RewriteScheduler rewrites;
    private final LongFunction<KeyspaceLoader> loaders;
    private final PersistenceHost host;
    private final StreamLifecycle stream;
    private final InstantSource clock;

    /** Makes an installer. {@code loaders} makes a loader that stops at a given use of memory. */
    public FullSyncInstaller(
            Disk disk,
            DirectoryLayout layout,
            DataDirectory directory,
            Snapshotter snapshotter,
            SaveScheduler saves,
            RewriteScheduler rewrites,
            LongFunction<KeyspaceLoader> loaders,
            PersistenceHost host,
            StreamLifecycle stream,
            InstantSource clock) {
        this.clock = clock;
        this.stream = stream;
        this.disk = disk;
        this.layout = layout;
        this.directory = directory;
        this.snapshotter = snapshotter;
        this.saves = saves;
        this.rewrites = rewrites;
        this.loaders = loaders;
        this.host = host;
    }

    void ensureDirectoryLocked() throws IOException {
        directory.ensureLocked();
    }

    /** See {@link Snapshotter#holdsNothing}. */
    boolean holdsNothing() {
        return snapshotter.holdsNothing();
    }

    /** Returns whether new data would be written to the log or to the dump. */
    boolean commitsToDisk() {
        return directory.log() != null || saves.areScheduled();
    }

    void run(
            IncomingSnapshot snapshot,
            SnapshotLoad load,
            StreamPosition announced,
            long maxBytes,
            Runnable blockUnits)
            throws IOException {
        AppendOnlyLog log = directory.log();
        if (log != null && log.hasFailed()) {
            throw new IOException("the append-only file cannot be written");
        }
        blockUnits.run();
        SnapshotLoad oldData = secureOldData(log);
        stream.end();
        try {
            snapshotter.refill(() -> {});
            load.run(loaders.apply(maxBytes));
            StreamPosition position = snapshot.positionAt(announced);
            stream.beginFollowing(position);
            snapshotter.withReadyFile(
                    snapshot.asOwnFile(position, clock.millis()), () -> commit(log));
        } catch (IOException e) {
            LOG.warn(
                    "Going back to the data from before the sync: {}",
                    UserData.in(DataException.describe(e)));
            stream.end();
            restore(oldData);
            throw e;
        } finally {
            discard(layout.dataBeforeSync());
        }
    }

    /** Puts the old data on disk, and returns how to load it again. */
    private SnapshotLoad secureOldData(@Nullable AppendOnlyLog log) throws IOException {
        if (log != null) {
            log.sync();
            return loader -> reload(log, loader);
        } else if (holdsNothing()) {
            return _ -> {};
        }
        Path copy = layout.dataBeforeSync();
        try (Snapshot old = snapshotter.takeSnapshot()) {
            snapshotter.writeDump(old, copy, AtomicFile.BeforeRename.NOTHING);
        }
        return loader -> loader.loadSnapshot(copy, disk.size(copy));
    }

    private void commit(@Nullable AppendOnlyLog log) throws IOException {
        if (log == null) {
            if (saves.areScheduled()) {
                saves.run(() -> {});
            }
            return;
        }
        String oldBase = log.baseName();
        try {
            rewrites.run();
        } catch (IOException e) {
            if (log.baseName().equals(oldBase)) {
                throw e;
            }
            // Only the tidying after the commit failed. Values may still point into the snapshot.
            restore(loader -> reload(log, loader));
        }
    }

    /**
     * Loads what the disk holds. A failure aborts the server, which would otherwise serve partial
     * data.
     */
    private void restore(SnapshotLoad load) {
        snapshotter.refill(() -> {});
        try {
            load.run(loaders.apply(host.maxLoadBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void reload(AppendOnlyLog log, KeyspaceLoader loader) throws IOException {
        log.undoFailedCommit();
        log.reload(loader);
    }

    /**
     * Deletes a temporary file. A failure is only logged, so that it cannot pass for a failure of
     * the sync.
     */
    private void discard(Path file) {
        try {
            disk.delete(file);
        } catch (IOException e) {
            LOG.warn("Cannot delete a temporary file: {}", DataException.describe(e));
        }
    }
}
