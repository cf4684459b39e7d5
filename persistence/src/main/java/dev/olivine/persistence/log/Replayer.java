package dev.olivine.persistence.log;

import dev.olivine.protocol.Request;

import org.jspecify.annotations.Nullable;

/** Runs logged commands, in order, against the keyspace. Nothing expires and nothing is logged. */
public interface Replayer {
    /** Runs a request that lies at an address on disk. Returns the error that it gave, or null. */
    @Nullable String replay(Request request, long address);

    /** Returns the database that is selected. */
    int database();
}
