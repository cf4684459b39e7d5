package dev.olivine.persistence.aof;

import java.io.IOException;
import java.nio.file.Path;

/** Puts the contents of the log's files into the keyspace. */
public interface Loader {
    void loadSnapshot(Path file) throws IOException;

    /** Replays the first bytes of an increment, whose frames have been checked. */
    void replay(Path file, long length) throws IOException;
}
