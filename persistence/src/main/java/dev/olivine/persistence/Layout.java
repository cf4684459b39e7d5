package dev.olivine.persistence;

import dev.olivine.persistence.aof.LogFiles;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.values.ValueFiles;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.stream.Stream;

/** The data directory, and the names of what is in it. */
public record Layout(Path directory, String dumpName, String logDirectoryName, String logPrefix) {
    Path dump() {
        return directory.resolve(dumpName);
    }

    Path logDirectory() {
        return directory.resolve(logDirectoryName);
    }

    /** Where Redis kept its log before version 7. */
    Path singleLog() {
        return directory.resolve(logPrefix);
    }

    Path knownDumps() {
        return logDirectory().resolve(logPrefix + ".known-dumps");
    }

    /** Is there while a restore writes the directory. */
    Path unfinishedRestore() {
        return directory.resolve("olivine.restoring");
    }

    /** The names in the directory that a start has to look at. */
    Stream<String> dataNames() {
        return Stream.of(
                        dump(),
                        logDirectory(),
                        singleLog(),
                        unfinishedRestore(),
                        receivedSnapshot(),
                        dataBeforeSync())
                .map(path -> path.getFileName().toString());
    }

    /** The log's files, for whoever works on them with no server. */
    LogFiles logFilesAtRest(Disk disk) {
        return new LogFiles(
                disk, new ValueFiles(disk, false), logDirectory(), logPrefix, new SecureRandom());
    }

    Layout movedTo(Path other) {
        return new Layout(other, dumpName, logDirectoryName, logPrefix);
    }

    Path receivedSnapshot() {
        return directory.resolve("temp-sync.rdb");
    }

    Path dataBeforeSync() {
        return directory.resolve("temp-before-sync.rdb");
    }

    Path backup() {
        return directory.resolve("temp-backup.rdb");
    }

    Path formerPrimaries() {
        return directory.resolve("olivine.former-primaries");
    }

    Path lock() {
        return directory.resolve("olivine.lock");
    }
}
