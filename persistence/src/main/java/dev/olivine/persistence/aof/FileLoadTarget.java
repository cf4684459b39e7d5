package dev.olivine.persistence.aof;

import java.io.IOException;
import java.nio.file.Path;

/** Puts the contents of the log's files into the keyspace. */
public interface FileLoadTarget {
    /** Loads the snapshot that the first bytes of a file are. */
    void loadSnapshot(Path file, long length) throws IOException;

    /** Replays a stretch of a file, which has been found to hold whole units. */
    void replay(Path file, long from, long to) throws IOException;

    /** Replays frames that an increment has yet to get. Their values stay in memory. */
    void replayQueued(Path increment, QueuedFrames queued) throws IOException;
}
