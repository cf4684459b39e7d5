package dev.olivine.persistence.tools;

import dev.olivine.persistence.aof.LogFileScan;
import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogHistory;
import dev.olivine.persistence.aof.LogRepair;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.loading.DataSource;
import dev.olivine.persistence.loading.DirectoryInventory;
import dev.olivine.persistence.loading.SetAsideFiles;
import dev.olivine.persistence.rdb.SnapshotFile;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * Verifies the files of a data directory, tells what it finds, and repairs a log. Only a repair
 * changes anything or takes the lock, so a directory that is in use can be checked.
 */
public final class DirectoryChecker {
    private static final int LISTED_FLUSHES = 5;

    private final Disk disk;
    private final DirectoryLayout layout;
    private final LogFiles files;
    private final long maxBytes;
    private final Consumer<String> report;

    /**
     * Makes a checker that reports a line at a time.
     *
     * @param maxBytes the most that one command or string may take
     */
    public DirectoryChecker(
            Disk disk, DirectoryLayout layout, long maxBytes, Consumer<String> report) {
        this.disk = disk;
        this.layout = layout;
        this.files = LogFiles.offline(disk, layout);
        this.maxBytes = maxBytes;
        this.report = report;
    }

    /** Reports on every file, and returns whether none is damaged. A torn tail is no damage. */
    public boolean check() throws IOException {
        DirectoryInventory found = DirectoryInventory.require(disk, layout, files, maxBytes);
        boolean sound = true;
        for (DataSource source : found.sources()) {
            sound &=
                    switch (source) {
                        case DataSource.Log log -> checkLog(log.scan());
                        case DataSource.Dump dump ->
                                checkSnapshot(dump.path(), disk.size(dump.path()));
                    };
        }
        LogScan flushed = LogScan.ofFlushed(files, maxBytes);
        if (flushed != null) {
            report.accept("Kept from before a rewrite, so that a flush can be undone:");
            sound &= checkLog(flushed);
        }
        new SetAsideFiles(disk, layout).announce(report);
        return sound;
    }

    /**
     * Cuts the log off where it stops being good, or appends the queue's writes to it. Returns
     * whether it changed anything.
     */
    public boolean repair() throws IOException {
        DirectoryInventory.require(disk, layout, files, maxBytes);
        try (Closeable _ = disk.lock(layout.lock())) {
            LogScan log = DirectoryInventory.of(disk, layout, files, maxBytes).log();
            boolean drains = log != null && LogRepair.needsDraining(files, log);
            if (log == null || (!LogRepair.isPossible(log) && !drains)) {
                report.accept("There is no log that cutting would mend, so nothing is changed.");
                return false;
            }
            if (LogRepair.isPossible(log)) {
                cut(log);
            }
            if (drains) {
                LogRepair.drainQueue(files, log);
                report.accept(
                        log.queued().isEmpty()
                                ? "The log lacked none of the queue's writes"
                                : "Appended the queue's writes to "
                                        + name(log.parts().getLast().file()));
            }
            return true;
        }
    }

    private void cut(LogScan log) throws IOException {
        LogFileScan first = log.parts().getFirst();
        if (first.snapshotLength() > 0) {
            SnapshotFile.verify(disk, first.file(), first.snapshotLength(), maxBytes);
        }
        reportLoss(log);
        for (Path original : LogRepair.run(files, log)) {
            report.accept("Kept the original as " + name(original));
        }
    }

    private void reportLoss(LogScan log) throws IOException {
        int bad = log.firstBadPart();
        for (int i = bad; i < log.parts().size(); i++) {
            LogFileScan part = log.parts().get(i);
            long from = i == bad ? part.goodLength() : 0;
            report.accept(
                    "Dropping %d bytes of %s, from offset %d to its end"
                            .formatted(part.size() - from, name(part.file()), from));
        }
        LogHistory history = new LogHistory(disk, log, maxBytes);
        if (history.hasTimes()) {
            report.accept(
                    "That is every write after those of "
                            + Instant.ofEpochMilli(history.endMillis()));
        }
    }

    private boolean checkLog(LogScan log) throws IOException {
        boolean sound = true;
        for (LogFileScan part : log.parts()) {
            if (part.snapshotLength() > 0) {
                sound &= checkSnapshot(part.file(), part.snapshotLength());
            }
            if (part.damage() != null) {
                sound = reportDamage(part.file(), part.damage());
            } else if (part.snapshotLength() < part.size() || part.size() == 0) {
                report.accept(name(part.file()) + ": " + describe(part, log.losesTail(part)));
            }
        }
        if (!log.queued().isEmpty()) {
            report.accept(
                    "  The queue holds %d more bytes of writes, which a start or --repair appends"
                            .formatted(log.queued().bytes().length));
        }
        LogHistory history = new LogHistory(disk, log, maxBytes);
        if (history.hasTimes() && (sound || log.firstBadPart() > 0)) {
            report.accept(
                    "  It covers %s to %s"
                            .formatted(
                                    Instant.ofEpochMilli(history.startMillis()),
                                    Instant.ofEpochMilli(history.endMillis())));
        }
        for (LogHistory.Flush flush : history.flushes(LISTED_FLUSHES)) {
            report.accept("  It holds a " + flush);
        }
        return sound;
    }

    private boolean checkSnapshot(Path file, long length) throws IOException {
        try {
            SnapshotFile snapshot = SnapshotFile.verify(disk, file, length, maxBytes);
            report.accept(
                    "%s: ok, %d bytes of RDB version %d with %d keys"
                            .formatted(name(file), length, snapshot.version(), snapshot.keys()));
            return true;
        } catch (DataException e) {
            return reportDamage(file, e);
        }
    }

    private boolean reportDamage(Path file, DataException damage) {
        report.accept(
                damage instanceof UnreadableException at
                        ? "%s: UNREADABLE at offset %d: %s"
                                .formatted(name(file), at.offset(), at.reason())
                        : "%s: UNREADABLE: %s".formatted(name(file), damage.getMessage()));
        return false;
    }

    private static String describe(LogFileScan part, boolean losesTail) {
        String text =
                "ok, %d bytes of commands%s"
                        .formatted(
                                part.goodLength() - part.snapshotLength(),
                                part.hasBareCommands()
                                        ? ", with no checksums on those of another server"
                                        : "");
        return losesTail
                ? "%s; then %d bytes of a torn write at offset %d, which a start leaves out"
                        .formatted(text, part.size() - part.goodLength(), part.goodLength())
                : text;
    }

    private String name(Path file) {
        return layout.directory().relativize(file).toString();
    }
}
