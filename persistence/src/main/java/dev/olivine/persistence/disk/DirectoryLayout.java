package dev.olivine.persistence.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The data directory, and the names of what is in it. */
public record DirectoryLayout(
        Path directory, String dumpName, String logDirectoryName, String logPrefix) {
    public Path dump() {
        return directory.resolve(dumpName);
    }

    public Path logDirectory() {
        return directory.resolve(logDirectoryName);
    }

    /** Returns the file in which Redis kept its log before version 7. */
    public Path singleLog() {
        return directory.resolve(logPrefix);
    }

    public Path knownDumps() {
        return logDirectory().resolve(logPrefix + ".known-dumps");
    }

    /** Returns the marker that exists while a restore writes the directory. */
    public Path unfinishedRestore() {
        return directory.resolve("olivine.restoring");
    }

    /** Returns the names in the directory that a start has to look at. */
    public Stream<String> dataNames() {
        return Stream.of(
                        dump(),
                        logDirectory(),
                        singleLog(),
                        unfinishedRestore(),
                        receivedSnapshot(),
                        dataBeforeSync())
                .map(path -> path.getFileName().toString());
    }

    /** Returns the size of the dump and the log's files together. */
    public long storedBytes(Disk disk) throws IOException {
        long bytes = 0;
        for (Path file : List.of(dump(), singleLog())) {
            bytes += disk.exists(file) ? disk.size(file) : 0;
        }
        for (String name : disk.list(logDirectory())) {
            if (name.endsWith(".rdb") || name.endsWith(".aof")) {
                bytes += disk.size(logDirectory().resolve(name));
            }
        }
        return bytes;
    }

    public DirectoryLayout movedTo(Path other) {
        return new DirectoryLayout(other, dumpName, logDirectoryName, logPrefix);
    }

    public Path receivedSnapshot() {
        return directory.resolve("temp-sync.rdb");
    }

    public Path dataBeforeSync() {
        return directory.resolve("temp-before-sync.rdb");
    }

    public Path backup() {
        return directory.resolve("temp-backup.rdb");
    }

    public Path backlogDirectory() {
        return directory.resolve("olivine.backlog");
    }

    public Path formerPrimaries() {
        return directory.resolve("olivine.former-primaries");
    }

    public Path lock() {
        return directory.resolve("olivine.lock");
    }
}
