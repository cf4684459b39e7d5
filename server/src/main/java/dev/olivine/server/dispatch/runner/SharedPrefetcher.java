package dev.olivine.server.dispatch.runner;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Prefetcher;

/**
 * Prefetches for clients that each send a request or two at a time. Such a client's own cache
 * misses have nothing to overlap with, so it leaves its keys here and lets the other connections
 * read. The first of them to run its requests then fetches the keys of them all.
 */
final class SharedPrefetcher {
    private static final byte[] NO_WORDS = {};

    @GuardedBy("this")
    private final Prefetcher keys;

    @GuardedBy("this")
    private int database;

    SharedPrefetcher(Keyspace keyspace) {
        keys = new Prefetcher(keyspace);
    }

    synchronized void add(int keysDatabase, long hash, boolean wantsValue) {
        if (keysDatabase != database || keys.count() == Prefetcher.BATCH) {
            fetch();
            database = keysDatabase;
        }
        keys.add(hash, wantsValue);
    }

    synchronized void fetch() {
        if (keys.count() > 0) {
            var _ = keys.fetch(database, NO_WORDS);
        }
    }
}
