package dev.olivine.persistence;

import java.nio.file.Path;

/** The data directory, and the names of what is in it. */
public record Layout(Path directory, String dumpName, String logDirectoryName, String logPrefix) {
    Path dump() {
        return directory.resolve(dumpName);
    }

    Path logDirectory() {
        return directory.resolve(logDirectoryName);
    }

    Path lock() {
        return directory.resolve("olivine.lock");
    }
}
