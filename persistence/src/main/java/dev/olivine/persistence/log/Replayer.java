package dev.olivine.persistence.log;

import dev.olivine.protocol.Request;

import org.jspecify.annotations.Nullable;

/** Runs logged commands, in order, against the keyspace. Nothing expires and nothing is logged. */
public interface Replayer {
    /** Takes a request and its address on disk. Returns the error that it gave, or null. */
    @Nullable String replay(Request request, long address);

    /** The database that is selected. */
    int database();
}
