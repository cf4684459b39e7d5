package dev.olivine.persistence;

import dev.olivine.persistence.aof.AppendOnlyLog;
import dev.olivine.persistence.aof.Cuts;
import dev.olivine.persistence.aof.IncrementFile;
import dev.olivine.persistence.aof.Loader;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogSurvey;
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
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Decides which of the log and the dump holds the data, and moves it from one to the other.
 *
 * <p>One rule keeps an older copy from ever being served: while our log has a manifest it is the
 * truth, whatever {@code appendonly} says, and it loses its manifest only after a newer dump is
 * durable.
 */
final class DataDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

    private static final String IMPORTED = "imported";
    private static final String SUPERSEDED = "superseded";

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
    void open(Loader loader, boolean appendOnly, boolean repairTornTail, long maxBytes)
            throws IOException {
        disk.createDirectory(layout.directory());
        boolean hadLock = disk.exists(layout.lock());
        lock = disk.lock(layout.lock());
        try {
            Holdings found = Holdings.of(disk, layout, logFiles, maxBytes);
            found.load(loader, appendOnly, repairTornTail);
            found.warnOfNewerDump(LOG::warn);
            takeOver(found, appendOnly);
            disk.delete(AtomicFile.temporary(layout.dump()));
            switchLog(appendOnly);
        } catch (IOException e) {
            if (!hadLock) {
                disk.delete(layout.lock());
            }
            throw e;
        }
    }

    /** Loads the directory as {@link #open} would, and changes nothing. */
    void rehearse(Loader loader, boolean appendOnly, boolean repairTornTail, long maxBytes)
            throws IOException {
        Holdings.of(disk, layout, logFiles, maxBytes).load(loader, appendOnly, repairTornTail);
    }

    /** Goes on with the log that was loaded, or replaces it, and sets what is stale aside. */
    private void takeOver(Holdings found, boolean appendOnly) throws IOException {
        LogSurvey loaded = found.logToLoad(appendOnly);
        if (loaded == null ? appendOnly && found.dump() != null : loaded.isForeign()) {
            LOG.info("The data is loaded. Writing it as the base of a new log");
        }
        if (loaded == null) {
            if (found.log() != null && !found.log().isSingleFile()) {
                logFiles.deactivate();
                noteSuperseded(layout.logDirectory(), logFiles.moveAside(found.log(), SUPERSEDED));
                logFiles.removeInactive();
            }
        } else if (loaded.isSingleFile()) {
            beginLog();
            noteImported(rename(layout.singleLog(), IMPORTED));
        } else if (loaded.isForeign()) {
            log = AppendOnlyLog.replace(logFiles, loaded, cuts, writers);
            log.relocate();
            noteImported(logFiles.moveAside(loaded, IMPORTED));
        } else {
            log = AppendOnlyLog.resume(logFiles, loaded, cuts, writers);
        }
        // Left where it is, it would be imported once the log is switched off.
        if (disk.exists(layout.singleLog())) {
            noteSuperseded(layout.singleLog(), rename(layout.singleLog(), SUPERSEDED));
        }
        // The dump is about to be replaced. Someone may have put it there, hoping to have it
        // loaded.
        if (loaded != null && !appendOnly && found.dump() != null) {
            Path aside = Path.of(layout.dump() + "." + SUPERSEDED);
            disk.rename(layout.dump(), aside);
            noteSuperseded(layout.dump(), aside);
        }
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
            cuts.writeDump(snapshot, layout.dump());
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

    private Path rename(Path file, String suffix) throws IOException {
        Path aside = disk.unusedName(Path.of(file + "." + suffix));
        disk.rename(file, aside);
        disk.syncDirectory(layout.directory());
        return aside;
    }

    private static void noteImported(Path original) {
        LOG.info("The import is complete. The original is now {}, and can be deleted", original);
    }

    private static void noteSuperseded(Path file, Path aside) {
        LOG.warn(
                "{} was not loaded, because other files take precedence. It is now {}",
                file,
                aside);
    }
}
