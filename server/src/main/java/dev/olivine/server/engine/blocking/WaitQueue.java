package dev.olivine.server.engine.blocking;

import dev.olivine.storage.Key;

import java.util.LinkedHashSet;
import java.util.Set;

/** Those who wait for one key, oldest first. The lock of the key's shard guards it. */
final class WaitQueue {
    final int database;
    final Key key;
    final Set<BlockedClient> waiters = new LinkedHashSet<>(2);

    /** How many of them stop waiting if the key goes, or changes its type. */
    int dependents;

    WaitQueue(int database, Key key) {
        this.database = database;
        this.key = key;
    }
}
