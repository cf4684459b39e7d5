package dev.olivine.server.blocking;

import dev.olivine.storage.Key;

import java.util.LinkedHashSet;
import java.util.Set;

/** Those who wait for one key, oldest first. The lock of the key's shard guards it. */
final class Line {
    final int database;
    final Key key;
    final Set<Waiter> waiters = new LinkedHashSet<>(2);

    /** How many of them stop waiting if the key goes, or changes its type. */
    int dependents;

    Line(int database, Key key) {
        this.database = database;
        this.key = key;
    }
}
