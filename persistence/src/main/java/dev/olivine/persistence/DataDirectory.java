package dev.olivine.persistence;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.Cuts;
import dev.olivine.persistence.aof.IncrementFile;
import dev.olivine.persistence.aof.Loader;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogRecovery;
import dev.olivine.persistence.aof.LogWriter;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.values.ValueFiles;
import dev.olivine.storage.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Decides which of the log and the dump holds the data, and moves it from one to the other.
 *
 * <p>One rule keeps an older copy from ever being served: while the log has a manifest it is the
 * truth, whatever {@code appendonly} says, and it loses its manifest only after a newer dump is
 * durable.
 */
final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    private final Disk disk;
    private final Layout layout;
    private final LogFiles logFiles;
    private final Cuts cuts;
    private final Function<IncrementFile, LogWriter> writers;
    private @Nullable Closeable lock;
    private volatile @Nullable AppendOnlyLog log;

    DataDirectory(
            Disk disk,
            ValueFiles values,
            Layout layout,
            RandomGenerator salts,
            Cuts cuts,
            Function<IncrementFile, LogWriter> writers) {
        this.disk = disk;
        this.layout = layout;
        this.logFiles =
                new LogFiles(disk, values, layout.logDirectory(), layout.logPrefix(), salts);
        this.cuts = cuts;
        this.writers = writers;
    }

    /** The log, while it is switched on. */
    @Nullable AppendOnlyLog log() {
        return log;
    }

    /** Locks the directory, loads it, and leaves the log on or off as asked. */
    void open(Loader loader, boolean appendOnly, boolean repairTornTail) throws IOException {
        disk.createDirectory(layout.directory());
        lock = disk.lock(layout.lock());
        Set<String> names = disk.list(layout.directory());
        if (logFiles.isActive()) {
            LogRecovery found = new LogRecovery(logFiles, repairTornTail);
            found.load(loader);
            found.repair();
            log = AppendOnlyLog.resume(logFiles, found, cuts, writers);
            if (!appendOnly && names.contains(layout.dumpName())) {
                setDumpAside();
            }
        } else if (names.contains(layout.logPrefix())) {
            throw DataException.unreadable(
                    layout.directory().resolve(layout.logPrefix()),
                    0,
                    "Olivine does not read a single append-only file");
        } else if (names.contains(layout.dumpName())) {
            loader.loadSnapshot(layout.dump());
        }
        disk.delete(AtomicFile.temporary(layout.dump()));
        switchLog(appendOnly);
    }

    /** If this throws, the log is as it was. */
    void switchLog(boolean on) throws IOException {
        AppendOnlyLog current = log;
        if (on && current == null) {
            beginLog();
        } else if (!on && current != null) {
            writeDump(() -> {});
            current.end();
            log = null;
            discardLogFiles();
        }
    }

    void writeDump(Runnable atTheCut) throws IOException {
        try (Snapshot snapshot = cuts.cut(atTheCut)) {
            cuts.write(snapshot, layout.dump());
        }
        if (log == null) {
            // A switch that failed half-way may have left a manifest, which would hide this dump.
            logFiles.deactivate();
            logFiles.removeInactive();
        }
    }

    void close() throws IOException {
        AppendOnlyLog current = log;
        log = null;
        try (Closeable _ = lock) {
            if (current != null) {
                current.close();
            }
        }
    }

    private void beginLog() throws IOException {
        // A manifest that a failed switch left may be newer than the dump. Make it needless first.
        if (logFiles.isActive()) {
            writeDump(() -> {});
        }
        try {
            log = AppendOnlyLog.begin(logFiles, cuts, writers);
        } catch (IOException e) {
            discardLogFiles();
            throw e;
        }
        log.relocate(); // Values that were loaded from a dump still point into it.
    }

    private void discardLogFiles() {
        try {
            logFiles.removeInactive();
        } catch (IOException e) {
            LOG.warn("Cannot delete the files of the old log: {}", DataException.describe(e));
        }
    }

    /**
     * The dump is about to be replaced. Someone may have put it there, hoping to have it loaded.
     */
    private void setDumpAside() throws IOException {
        Path aside = layout.directory().resolve(layout.dumpName() + ".superseded");
        disk.rename(layout.dump(), aside);
        LOG.warn(
                "Loaded {}, which takes precedence over a dump. The dump that was here is now {}",
                layout.logDirectory(),
                aside);
    }
}
