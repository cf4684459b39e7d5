package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.persistence.rdb.RdbWriter;
import dev.olivine.persistence.rdb.SnapshotFile;

import java.io.IOException;
import java.nio.file.Path;

/** Builds a log's files in a real directory. */
final class TestLog {
    final Disk disk = new SystemDisk();
    final LogFiles files;
    final Manifest manifest;

    /** Begins with an empty base of Olivine's and a manifest, but no increment. */
    TestLog(Path directory) throws IOException {
        files = LogFiles.offline(disk, new DirectoryLayout(directory, "dump.rdb", "log", "a.aof"));
        manifest = files.newManifest(1);
        disk.createDirectory(files.directory());
        AtomicFile.write(
                disk,
                files.path(manifest.baseName()),
                out -> {
                    RdbWriter rdb = new RdbWriter(out, RdbDialect.COMMON);
                    SnapshotFile.begin(rdb, 1000);
                    rdb.finish();
                });
        files.writeManifest(manifest);
    }

    /** Writes a synced increment with a frame for each text, and returns its path. */
    Path increment(int sequence, String... frames) throws IOException {
        try (IncrementFile file = files.createIncrement(files.increment(sequence))) {
            for (String frame : frames) {
                file.append(FrameBuffer.of(frame), 2000);
            }
            file.sync();
        }
        return files.path(files.increment(sequence).name());
    }

    LogScan scan() throws IOException {
        return LogScan.of(files, 1 << 20);
    }

    static void overwrite(Path file, int offset, byte[] bytes) throws IOException {
        try (DiskFile open = new SystemDisk().open(file)) {
            open.write(offset, bytes, 0, bytes.length);
        }
    }
}
