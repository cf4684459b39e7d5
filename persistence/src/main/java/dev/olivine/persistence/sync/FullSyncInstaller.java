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
import java.util.function.LongFunction;

/**
 * Puts a primary's snapshot in the place of the data, all or nothing. It runs on the {@code
 * PersistenceExecutor}.
 *
 * <p>The heap need not hold both data sets, because the old one waits on disk: in the log, or with
 * the log off in a copy made for the purpose. The new one is loaded, and then committed by an
 * ordinary rewrite or save. No unit writes meanwhile, so until that rewrite changes the manifest,
 * the log is exactly the old data, for a failure to reload and for a restart to find.
 */
public final class FullSyncInstaller {
    private static final Logger LOG = LoggerFactory.getLogger(FullSyncInstaller.class);

    private final Disk disk;
    private final DirectoryLayout layout;
    private final DataDirectory directory;
    private final Snapshotter snapshotter;
    private final SaveScheduler saves;
    private final RewriteScheduler rewrites;
    private final LongFunction<KeyspaceLoader> loaders;
    private final PersistenceHost host;
    private final StreamLifecycle stream;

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
            StreamLifecycle stream) {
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

    long maxStringBytes() {
        return host.maxLoadBytes() / 2;
    }

    void run(Path snapshot, StreamPosition position, long maxBytes, Runnable blockUnits)
            throws IOException {
        AppendOnlyLog log = directory.log();
        if (log != null && log.hasFailed()) {
            throw new IOException("the append-only file cannot be written");
        }
        blockUnits.run();
        if (log == null) {
            try (Snapshot old = snapshotter.takeSnapshot()) {
                snapshotter.writeDump(
                        old, layout.dataBeforeSync(), AtomicFile.BeforeRename.NOTHING);
            }
        } else {
            log.sync();
        }
        stream.end();
        try {
            snapshotter.refill(() -> {});
            loaders.apply(maxBytes).loadSnapshot(snapshot, disk.size(snapshot));
            stream.beginFollowing(position);
            commit(log);
        } catch (IOException e) {
            LOG.warn(
                    "Going back to the data from before the sync: {}",
                    UserData.in(DataException.describe(e)));
            stream.end();
            restore(log);
            throw e;
        } finally {

            discard(layout.dataBeforeSync());
        }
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
            restore(log);
        }
    }

    /**
     * Loads what the disk holds. A failure aborts the server, which would otherwise serve partial
     * data.
     */
    private void restore(@Nullable AppendOnlyLog log) {
        KeyspaceLoader loader = loaders.apply(host.maxLoadBytes());
        snapshotter.refill(() -> {});
        try {
            if (log == null) {
                loader.loadSnapshot(layout.dataBeforeSync(), disk.size(layout.dataBeforeSync()));
            } else {
                log.undoFailedCommit();
                log.reload(loader);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Deletes a temporary file. A failure is only logged, so that it cannot pass for a failure of
     * the sync.
     */
    void discard(Path file) {
        try {
            disk.delete(file);
        } catch (IOException e) {
            LOG.warn("Cannot delete a temporary file: {}", DataException.describe(e));
        }
    }
}
