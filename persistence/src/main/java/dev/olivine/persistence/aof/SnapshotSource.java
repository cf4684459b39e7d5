package dev.olivine.persistence.aof;

import dev.olivine.persistence.disk.IoStep;
import dev.olivine.storage.keyspace.Snapshot;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** What the log needs from the keyspace in order to make a base. */
public interface SnapshotSource {

    /**
     * A snapshot, and the result of the action that ran at the same instant.
     *
     * @param flushes how often a database had been flushed by then
     */
    record TakenSnapshot<T>(Snapshot snapshot, T result, long timeMillis, long flushes) {}

    /** Runs a step with every shard locked. */
    void exclusively(IoStep step) throws IOException;

    /**
     * Takes the snapshot for a base, and runs an action before any unit runs again. It begins a
     * relocation, which lasts until {@link #relocate} or {@link #endRelocation}.
     *
     * @param increment an address in the increment that begins at this snapshot
     */
    <T> TakenSnapshot<T> takeSnapshotWith(long increment, Supplier<T> whileLocked);

    /**
     * Writes the latest snapshot, durably and atomically, in a form that both Redis and Valkey load
     * as a base.
     */
    void writeBase(Snapshot snapshot, Path file) throws IOException;

    /** Points the values on disk at the base that the latest snapshot became. */
    void relocate(Path base) throws IOException;

    /** Stops following the values that change their keys, if it still does. */
    void endRelocation();
}
