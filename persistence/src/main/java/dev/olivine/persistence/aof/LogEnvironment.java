package dev.olivine.persistence.aof;

import java.io.IOException;

/** What an {@link AppendOnlyLog} works with. */
public record LogEnvironment(
        LogFiles files, SnapshotSource snapshots, LogWriter.Starter writers, FlushPurge purge) {

    /** Starts the threads that append to an increment. */
    LogWriter startWriter(IncrementFile file) {
        return writers.start(file, files.newQueueFile());
    }

    /** Removes flushed data from the dump, just before the log itself drops it. */
    public interface FlushPurge {
        /** Takes a time by which the flush had happened. */
        void run(long flushedByMillis) throws IOException;
    }
}
