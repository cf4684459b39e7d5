package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.LogArchive;
import dev.olivine.persistence.aof.LogEnvironment;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.aof.LogWriter;
import dev.olivine.persistence.backlog.ReplicationStream;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.DirectoryLock;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.loading.DataSource;
import dev.olivine.persistence.loading.DirectoryInventory;
import dev.olivine.persistence.loading.DirectoryInventory.DumpOrigin;
import dev.olivine.persistence.loading.LogSetting;
import dev.olivine.persistence.loading.SetAsideFiles;
import dev.olivine.persistence.loading.StartOptions;
import dev.olivine.persistence.loading.StartRule;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Opens a server's directory, and moves the data between the log and the dump. It runs on the
 * {@link PersistenceExecutor}.
 *
 * <p>Two rules keep an older copy from being served, and a newer one from being destroyed. A log
 * loses its manifest only after a newer dump is durable. And a file whose data this server has not
 * loaded is never overwritten or deleted, but {@linkplain SetAsideFiles set aside}.
 */
public final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    private final Disk disk;
    private final DirectoryLayout layout;
    private final Snapshotter snapshotter;
    private final ReplicationStream stream;
    private final InstantSource clock;
    private final long maxCommandBytes;
    private final LogFiles logFiles;
    private final LogEnvironment logEnvironment;
    private final LogArchive archive;
    private final SetAsideFiles setAside;
    private final DumpFile dump;

    private volatile @Nullable DirectoryLock lock;
    private volatile @Nullable AppendOnlyLog log;

    /**
     * Whether a manifest, if there is one, is this server's. A failed switch can leave one behind.
     */
    private boolean ownsManifest;

    /** How many flushes came before the last save of this run. */
    private long flushesAtDump;

    public DataDirectory(
            Disk disk,
            DirectoryLayout layout,
            LogFiles logFiles,
            Snapshotter snapshotter,
            ReplicationStream stream,
            LogWriter.Starter writers,
            InstantSource clock,
            long maxCommandBytes) {
        this.disk = disk;
        this.layout = layout;
        this.snapshotter = snapshotter;
        this.stream = stream;
        this.clock = clock;
        this.maxCommandBytes = maxCommandBytes;
        this.logFiles = logFiles;
        this.logEnvironment =
                new LogEnvironment(logFiles, snapshotter, writers, this::purgeFlushedData);
        this.archive = new LogArchive(logFiles);
        this.setAside = new SetAsideFiles(disk, layout);
        this.dump = new DumpFile(disk, layout, snapshotter, setAside, () -> ownsManifest);
    }

    /** Returns the log, or null while it is switched off. */
    public @Nullable AppendOnlyLog log() {
        return log;
    }

    /**
     * Loads the directory, and leaves the log on or off as asked. A server that has nothing to load
     * and keeps nothing leaves the directory empty, and does not even {@linkplain #ensureLocked
     * lock} it.
     *
     * @return whether the data came from a log, and so may be newer than the dump
     */
    public boolean open(Supplier<FileLoadTarget> loaders, StartOptions options, boolean savesDumps)
            throws IOException {
        disk.createDirectory(layout.directory());
        Set<String> names = disk.list(layout.directory());
        if (options.log() != LogSetting.ON
                && !savesDumps
                && layout.dataNames().noneMatch(names::contains)) {
            return false;
        }
        lock = disk.lock(layout.lock());
        try {
            DirectoryInventory found =
                    DirectoryInventory.of(disk, layout, logFiles, maxCommandBytes);
            StartRule.Choice choice =
                    new StartRule(found, options, snapshotter, loaders, setAside)
                            .load(clock.millis());
            adoptLoadedData(found, choice);
            deleteTemporaryFiles();
            switchLog(
                    options.log() == LogSetting.ON
                            || (options.log() == LogSetting.ON_IF_PRESENT && found.log() != null));
            setAside.announce(LOG::info);
            return log != null && choice.loaded() instanceof DataSource.Log;
        } catch (IOException e) {
            if (!names.contains(layout.lock().getFileName().toString())) {
                disk.delete(layout.lock());
            }
            throw e;
        }
    }

    /** Loads the directory as {@link #open} would, and changes nothing. */
    public void rehearse(Supplier<FileLoadTarget> loaders, StartOptions options)
            throws IOException {
        DirectoryInventory found = DirectoryInventory.of(disk, layout, logFiles, maxCommandBytes);
        if (disk.runningPeer(layout.directory()) != null && found.log() != null) {
            // That server's dump lags behind its log until it stops.
            found =
                    new DirectoryInventory(
                            found.logDirectory(), found.logFile(), null, DumpOrigin.UNKNOWN);
        }
        var _ = new StartRule(found, options, snapshotter, loaders, setAside).load(clock.millis());
    }

    /**
     * Locks the directory, if {@link #open} had no need to. It comes before any data is written, on
     * any platform thread.
     */
    public synchronized void ensureLocked() throws IOException {
        if (lock == null) {
            lock = disk.lock(layout.lock());
            deleteTemporaryFiles();
        }
    }

    public void renewLock() throws IOException {
        DirectoryLock held = lock;
        if (held != null) {
            held.renew();
        }
    }

    /** Switches the log on or off. If this throws, the log is as it was. */
    public void switchLog(boolean on) throws IOException {
        AppendOnlyLog current = log;
        if (on && current == null) {
            beginLog(() -> {});
            noteFlushSinceDump();
            stream.renewBacklog(true);
        } else if (!on && current != null) {
            writeDump(() -> {});
            current.end();
            log = null;
            discardLogFiles();
            stream.renewBacklog(false);
        }
    }

    void writeDump(Runnable whileLocked) throws IOException {
        ensureLocked();
        if (log == null && ownsManifest && !logFiles.isActive()) {
            removeLog(); // Until then, a power cut could bring its manifest back.
        }
        try (Snapshot snapshot = snapshotter.takeSnapshot(whileLocked)) {
            dump.write(snapshot);
            flushesAtDump = snapshotter.flushesAtSnapshot();
        }
        if (log == null) {
            removeLog();
        }
    }

    /** See {@link DumpFile#markOutgrown}. */
    public void markDumpOutgrown() {
        if (log != null) {
            dump.markOutgrown();
        }
    }

    /** Closes the log, runs a last step, and unlocks the directory. */
    public void close(Closeable lastStep) throws IOException {
        AppendOnlyLog current = log;
        log = null;
        try (Closeable _ = lock;
                lastStep) {
            if (current != null) {
                current.close();
            }
        }
    }

    /** Sets aside what was not loaded, and goes on with the log that was, or imports it. */
    private void adoptLoadedData(DirectoryInventory found, StartRule.Choice choice)
            throws IOException {
        archive.finish();
        for (DataSource source : choice.superseded()) {
            if (source instanceof DataSource.Log other && !other.scan().isSingleFile()) {
                supersede(other.scan());
            } else {
                setAside.supersede(source.path());
            }
        }
        dump.adopt();
        if (choice.loaded() instanceof DataSource.Log loaded) {
            if (loaded.scan().isSingleFile()) {
                beginLog(() -> loaded.scan().checkUnchanged(disk));
            } else if (loaded.scan().isForeign()) {
                importLog(loaded.scan());
                if (found.dumpOrigin() == DumpOrigin.KNOWN) {
                    noteFlushSinceDump();
                }
            } else {
                resumeLog(loaded.scan());
            }
        }
        if (found.logFile() != null && disk.exists(layout.singleLog())) {
            setAside.move(layout.singleLog(), SetAsideFiles.IMPORTED);
        }
    }

    private void resumeLog(LogScan own) throws IOException {
        ownsManifest = true;
        log = AppendOnlyLog.resume(logEnvironment, own);
        try {
            dump.record();
        } catch (IOException e) {
            // A server must start on a full disk. At worst, the next start asks which data is
            // wanted.
            LOG.warn("Cannot write {}: {}", layout.knownDumps(), DataException.describe(e));
        }
    }

    private void importLog(LogScan foreign) throws IOException {
        LOG.info("The data is loaded. Writing it as the base of a new log");
        AppendOnlyLog imported =
                AppendOnlyLog.replace(
                        logEnvironment,
                        foreign,
                        () -> {
                            foreign.checkUnchanged(disk);
                            archive.prepare(foreign, SetAsideFiles.IMPORTED);
                            dump.record();
                        });
        ownsManifest = true;
        log = imported;
        imported.relocate();
        LOG.info("The import is complete. The original is now {}", archive.finish());
    }

    private void beginLog(IoStep lastCheck) throws IOException {
        ensureLocked();
        if (logFiles.isActive()) {
            if (ownsManifest) {
                writeDump(() -> {}); // That manifest may be newer than the dump.
            } else {
                supersede(LogScan.of(logFiles, maxCommandBytes));
            }
        }
        ownsManifest = true;
        AppendOnlyLog begun;
        try {
            begun =
                    AppendOnlyLog.begin(
                            logEnvironment,
                            () -> {
                                lastCheck.run();
                                dump.record();
                            });
        } catch (IOException e) {
            discardLogFiles();
            throw e;
        }
        log = begun;
        begun.relocate(); // Values that were loaded from a dump still point into it.
    }

    /** A log that has just begun holds no flush, so no rewrite of it would purge the dump. */
    private void noteFlushSinceDump() {
        try {
            if (log != null
                    && snapshotter.flushesAtSnapshot() > flushesAtDump
                    && disk.exists(layout.dump())) {
                log.noteEarlierFlush(clock.millis());
            }
        } catch (IOException e) {
            LOG.warn(
                    "{} holds flushed data until the next SAVE: {}",
                    layout.dump(),
                    DataException.describe(e));
        }
    }

    private void supersede(LogScan other) throws IOException {
        SetAsideFiles.noteSuperseded(
                layout.logDirectory(), archive.remove(other, SetAsideFiles.SUPERSEDED));
    }

    /** Removes whatever is left of this server's log, now that a dump holds the data. */
    private void removeLog() throws IOException {
        if (ownsManifest) {
            logFiles.deactivate();
        }
        logFiles.removeInactive();
        if (ownsManifest) {
            disk.delete(layout.knownDumps());
            ownsManifest = false;
        }
        if (snapshotter.flushesAtSnapshot() > 0) {
            logFiles.deleteCutOffCopies();
        }
    }

    /** Removes the files of a log that has no manifest. If that fails, the next save does it. */
    private void discardLogFiles() {
        try {
            if (!logFiles.isActive()) {
                removeLog();
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete the files of the old log: {}", DataException.describe(e));
        }
    }

    /**
     * Leaves no backlog, and no dump of this server's own, with data that was flushed by a time.
     */
    private void purgeFlushedData(long flushedByMillis) throws IOException {
        stream.renewBacklog(true);
        if (dump.mayHoldDataOf(flushedByMillis)) {
            LOG.info("Saving {} again, since it holds data that was flushed", layout.dumpName());
            try {
                writeDump(() -> {});
            } catch (InterruptedIOException e) {
                throw e;
            } catch (IOException e) {
                LOG.warn("Deleting {} instead: {}", layout.dumpName(), DataException.describe(e));
                dump.delete();
            }
        }
        setAside.announce(LOG::warn);
    }

    private void deleteTemporaryFiles() throws IOException {
        disk.delete(AtomicFile.temporary(layout.dump()));
        for (Path file :
                List.of(layout.receivedSnapshot(), layout.dataBeforeSync(), layout.backup())) {
            disk.delete(file);
            disk.delete(AtomicFile.temporary(file));
        }
    }
}
