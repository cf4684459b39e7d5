package dev.olivine.persistence.loading;

import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.LogFileScan;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.rdb.SnapshotFile;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A log or a dump that a start could load. */
public sealed interface DataSource {
    /** Returns the file or directory that holds the data. */
    Path path();

    /**
     * Loads the data. Unless {@code allowTornTail} is set, a log whose last write is torn is
     * refused.
     */
    void load(FileLoadTarget loader, boolean allowTornTail) throws IOException;

    /** Says which server wrote the data, and when. */
    String describe() throws IOException;

    /** The log's directory, or the one file that Redis kept its log in before version 7. */
    record Log(Disk disk, Path path, LogScan scan) implements DataSource {
        private static final Logger LOG = LoggerFactory.getLogger(Log.class);

        @Override
        public void load(FileLoadTarget loader, boolean allowTornTail) throws IOException {
            if (scan.isForeign()) {
                scan.parts().forEach(Log::announce);
            }
            scan.load(loader, allowTornTail);
        }

        @Override
        public String describe() throws IOException {
            if (!scan.isForeign()) {
                return "Olivine's log, last written at "
                        + Instant.ofEpochMilli(scan.writtenMillis(disk));
            }
            return "another server's log, last modified at "
                    + disk.modified(scan.parts().getLast().file()).truncatedTo(ChronoUnit.SECONDS);
        }

        private static void announce(LogFileScan part) {
            LOG.info("Importing {} ({} bytes)", part.file(), part.size());
            if (part.damage() == null && part.isTorn()) {
                LOG.warn(
                        "{} ends in the middle of a write, as after a crash: the {} bytes from"
                                + " offset {} are left out",
                        part.file(),
                        part.size() - part.goodLength(),
                        part.goodLength());
            }
        }
    }

    /** The snapshot that {@code dbfilename} names. */
    record Dump(Disk disk, Path path) implements DataSource {
        private static final Logger LOG = LoggerFactory.getLogger(Dump.class);

        @Override
        public void load(FileLoadTarget loader, boolean allowTornTail) throws IOException {
            LOG.info("Loading {} ({} bytes)", path, disk.size(path));
            loader.loadSnapshot(path, disk.size(path));
        }

        @Override
        public String describe() throws IOException {
            long savedMillis = SnapshotFile.savedMillis(disk, path);
            return "a dump that %s saved%s"
                    .formatted(
                            SnapshotFile.isOurs(disk, path) ? "Olivine" : "another server",
                            savedMillis == 0 ? "" : " at " + Instant.ofEpochMilli(savedMillis));
        }
    }
}
