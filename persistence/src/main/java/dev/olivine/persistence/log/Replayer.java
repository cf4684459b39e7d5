package dev.olivine.persistence.log;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;

import org.jspecify.annotations.Nullable;

/** Runs logged commands, in order, against the keyspace. Nothing expires and nothing is logged. */
public interface Replayer {
    /**
     * Runs a request that lies at an address on disk, or with {@code ValueLocation.NO_ADDRESS} one
     * that cannot be read back. Returns the error that it gave, or null.
     */
    @Nullable String replay(Request request, long address);

    /** Tells where to see the requests that follow the one being run, to prefetch their keys. */
    void lookAheadIn(RequestReader source);
}
