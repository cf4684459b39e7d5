package dev.olivine.persistence.loading;

import dev.olivine.storage.keyspace.Snapshot;

/** The keyspace of a server that is starting, into which {@link StartRule} loads each candidate. */
public interface TrialKeyspace {
    /** Forgets all that was loaded so far. */
    void startOver();

    /** Takes a snapshot of what is loaded. */
    Snapshot takeSnapshot();
}
