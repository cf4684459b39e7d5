package dev.olivine.persistence.loading;

import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a data directory holds. Taking it changes nothing.
 *
 * @param logDirectory the log that a manifest lists, Olivine's or another server's
 * @param logFile the log of a Redis before version 7
 */
public record DirectoryInventory(
        DataSource.@Nullable Log logDirectory,
        DataSource.@Nullable Log logFile,
        DataSource.@Nullable Dump dump,
        DumpOrigin dumpOrigin) {

    /** How a dump relates to the log's directory. */
    public enum DumpOrigin {
        /** The log came from it or wrote it, and so holds the same data or newer. */
        KNOWN,
        /** Another server's dump, which an earlier release of Olivine passed over for the log. */
        PASSED_OVER,
        /** There is none, or no log, or nothing ties the two together. */
        UNKNOWN
    }

    /** Looks at a directory. No command or string in it may take more than {@code maxBytes}. */
    public static DirectoryInventory of(
            Disk disk, DirectoryLayout layout, LogFiles logFiles, long maxBytes)
            throws IOException {
        if (disk.exists(layout.unfinishedRestore())) {
            throw new DataException(
                    layout.directory()
                            + " is the target of a restore that has not finished. Delete it, and"
                            + " restore again.");
        }
        DataSource.Log directory =
                logFiles.isActive()
                        ? new DataSource.Log(
                                disk, layout.logDirectory(), LogScan.of(logFiles, maxBytes))
                        : null;
        DataSource.Log file =
                disk.exists(layout.singleLog())
                        ? new DataSource.Log(
                                disk,
                                layout.singleLog(),
                                LogScan.ofSingleFile(disk, layout.singleLog(), maxBytes))
                        : null;
        DumpStamp dump = DumpStamp.of(disk, layout.dump());
        return new DirectoryInventory(
                directory,
                file,
                dump == null ? null : new DataSource.Dump(disk, layout.dump()),
                dump == null || directory == null
                        ? DumpOrigin.UNKNOWN
                        : originOf(dump, directory.scan(), disk, layout));
    }

    /** As {@link #of}, for a directory that must hold something. */
    public static DirectoryInventory require(
            Disk disk, DirectoryLayout layout, LogFiles logFiles, long maxBytes)
            throws IOException {
        DirectoryInventory found = of(disk, layout, logFiles, maxBytes);
        if (found.sources().isEmpty()) {
            throw new DataException(
                    "%s holds no %s, %s or %s. If the files have other names, give --appenddirname, --appendfilename or --dbfilename."
                            .formatted(
                                    layout.directory(),
                                    layout.logDirectoryName(),
                                    layout.logPrefix(),
                                    layout.dumpName()));
        }
        return found;
    }

    /**
     * Returns all that the directory holds. Of two sources with the same data, the earlier is the
     * better one to go on with.
     */
    public List<DataSource> sources() {
        return Stream.<@Nullable DataSource>of(logDirectory, logFile, dump)
                .<DataSource>flatMap(Stream::ofNullable)
                .toList();
    }

    /** Returns the log, in the newer form if there are both, or null. */
    public @Nullable LogScan log() {
        DataSource.Log log = logDirectory != null ? logDirectory : logFile;
        return log == null ? null : log.scan();
    }

    private static DumpOrigin originOf(
            DumpStamp dump, LogScan log, Disk disk, DirectoryLayout layout) throws IOException {
        KnownDumps known = KnownDumps.read(disk, layout);
        if (known != null) {
            return known.includes(dump) ? DumpOrigin.KNOWN : DumpOrigin.UNKNOWN;
        } else if (!log.isOurs() || !predates(dump, log, disk, layout)) {
            return DumpOrigin.UNKNOWN;
        }
        return SnapshotFile.isOurs(disk, layout.dump()) ? DumpOrigin.KNOWN : DumpOrigin.PASSED_OVER;
    }

    /**
     * Releases that wrote no {@link KnownDumps} leave only times to go by: whether the dump was
     * saved before the log's last write, and was not put in its place after that.
     */
    private static boolean predates(DumpStamp dump, LogScan log, Disk disk, DirectoryLayout layout)
            throws IOException {
        Path base = log.parts().getFirst().file();
        if (!disk.exists(base)) {
            return false;
        }
        long writtenMillis = log.writtenMillis(disk);
        boolean directoryWasCopied = disk.modified(base).toEpochMilli() > writtenMillis;
        return SnapshotFile.savedMillis(disk, layout.dump()) <= writtenMillis
                && (directoryWasCopied || dump.modified().toEpochMilli() <= writtenMillis);
    }
}
