package dev.olivine.persistence.tools;

import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogHistory;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.loading.DirectoryInventory;
import dev.olivine.persistence.loading.KnownDumps;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a new data directory that holds an earlier state of another. That one is only read, and may
 * be in use.
 */
public final class PointInTimeRestore {
    private final Disk disk;
    private final DirectoryLayout source;
    private final DirectoryLayout target;

    /** The history of the current log, and then that of any log which was kept for a flush. */
    private final List<LogHistory> histories = new ArrayList<>();

    /** Checks both directories. No command or string may take more than {@code maxBytes}. */
    public PointInTimeRestore(Disk disk, DirectoryLayout source, Path target, long maxBytes)
            throws IOException {
        this.disk = disk;
        this.source = source;
        this.target = source.movedTo(target);
        if (!disk.list(target).isEmpty()) {
            throw new DataException(target + " is not empty. Name a new directory.");
        }
        LogFiles files = LogFiles.offline(disk, source);
        LogScan log = DirectoryInventory.require(disk, source, files, maxBytes).log();
        if (log == null) {
            throw new DataException(
                    source.directory()
                            + " holds only a snapshot. Earlier states are kept only with appendonly"
                            + " yes.");
        }
        histories.add(new LogHistory(disk, log, maxBytes));
        LogScan flushed = LogScan.ofFlushed(files, maxBytes);
        if (flushed != null) {
            histories.add(new LogHistory(disk, flushed, maxBytes));
        }
    }

    /** Restores the state just before the last FLUSHALL or FLUSHDB, and returns that. */
    public LogHistory.Flush undoLastFlush() throws IOException {
        for (LogHistory history : histories) {
            List<LogHistory.Flush> last = history.flushes(1);
            if (history.damage() != null) {
                throw history.damage(); // It may hide a later flush.
            } else if (!last.isEmpty()) {
                copy(history, last.getFirst().before());
                return last.getFirst();
            }
        }
        throw new DataException(
                "The log in " + source.directory() + " holds no FLUSHALL or FLUSHDB.");
    }

    /** Restores the state with every write that was logged by a time. */
    public void restoreUntil(Instant time) throws IOException {
        long millis = time.toEpochMilli();
        List<String> covered = new ArrayList<>();
        for (LogHistory history : histories) {
            DataException damage = history.damage();
            if (damage != null && (!history.hasTimes() || millis > history.endMillis())) {
                throw damage;
            } else if (!history.hasTimes()) {
                throw new DataException(
                        "Another server wrote to the log in %s, so its writes have no times."
                                .formatted(source.directory()));
            }
            boolean isCurrent = covered.isEmpty();
            if (millis >= history.startMillis() && (isCurrent || millis <= history.endMillis())) {
                copy(history, history.placeAt(millis));
                return;
            }
            covered.addFirst(
                    "from "
                            + Instant.ofEpochMilli(history.startMillis())
                            + (isCurrent
                                    ? " on"
                                    : " to " + Instant.ofEpochMilli(history.endMillis())));
        }
        throw new DataException(
                "A rewrite has replaced the state at %s. The log goes %s."
                        .formatted(time, String.join(" and ", covered)));
    }

    private void copy(LogHistory history, LogHistory.LogPlace end) throws IOException {
        disk.createDirectory(target.directory());
        // Until it is deleted, no server takes what is there so far for all of the data.
        disk.open(target.unfinishedRestore()).close();
        disk.syncDirectory(target.directory());
        // Without this file, the source's settings would let an old primary replace what is
        // restored.
        if (disk.exists(source.formerPrimaries())) {
            try (InputStream in = disk.read(source.formerPrimaries(), 0)) {
                AtomicFile.write(disk, target.formerPrimaries(), in::transferTo);
            }
        }
        history.copy(end, LogFiles.offline(disk, target), target.singleLog());
        if (disk.exists(target.logDirectory())) {
            KnownDumps.write(disk, target, List.of());
        }
        disk.delete(target.unfinishedRestore());
        disk.syncDirectory(target.directory());
    }
}
