package dev.olivine.server.engine;

import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.events.tracking.Invalidator;
import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

/**
 * Tells clients what units do: keyspace events, invalidations, and the loss of a key that they wait
 * on.
 */
public interface ClientEvents {
    /** For a server that is loading, and has no clients. */
    ClientEvents NONE = new ClientEvents() {};

    /** Returns what collects a unit's keyspace events, or null if nobody wants any. */
    default @Nullable KeyspaceNotifier newNotifier(UnitOfWork work) {
        return null;
    }

    /** Returns what collects the invalidations of a client's unit, or null if nobody is tracked. */
    default @Nullable Invalidator newInvalidator(long client) {
        return null;
    }

    /** Hears, under its shard's lock, of each key that expires or is evicted. */
    default void keyLost(int database, Key key) {}
}
