package dev.olivine.server.commands.info;

import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Snapshot;

/**
 * Writes the fields of INFO's Persistence section that are about the snapshot in progress. The old
 * values that it has yet to read take the place of a fork's copied pages.
 */
public record SnapshotFields(Keyspace keyspace) {
    /** Returns a writer that adds these fields to those of another. */
    public InfoSection.Writer after(InfoSection.Writer others) {
        return (section, locked) -> {
            others.write(section, locked);
            addTo(section);
        };
    }

    private void addTo(InfoSection section) {
        Snapshot.SnapshotProgress progress = keyspace.snapshotProgress();
        long retained = keyspace.retainedBytes();
        section.field("current_cow_peak", Math.max(progress.peakRetainedBytes(), retained))
                .field("current_cow_size", retained)
                .decimal(
                        "current_fork_perc",
                        100.0 * progress.keysRead() / Math.max(progress.keys(), 1))
                .field("current_save_keys_processed", progress.keysRead())
                .field("current_save_keys_total", progress.keys())
                .zeros(
                        "current_cow_size_age",
                        "async_loading",
                        "module_fork_in_progress",
                        "module_fork_last_cow_size");
    }
}
