package dev.olivine.persistence.aof;

import java.io.IOException;
import java.util.function.Function;

/**
 * What an {@link AppendOnlyLog} works with.
 *
 * @param writers starts the threads that append to an increment
 */
public record LogEnvironment(
        LogFiles files,
        SnapshotSource snapshots,
        Function<IncrementFile, LogWriter> writers,
        FlushPurge purge) {

    /** Removes flushed data from the dump, just before the log itself drops it. */
    public interface FlushPurge {
        /** Takes a time by which the flush had happened. */
        void run(long flushedByMillis) throws IOException;
    }
}
