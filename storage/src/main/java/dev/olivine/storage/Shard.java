package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/** The keys, in every database, whose hash picks this stripe. Its lock guards all of its state. */
final class Shard {
    /** A key in a database, hashed by the keyspace's seed, which clients cannot aim at. */
    record Address(int database, Key key) {
        @Override
        public int hashCode() {
            return Long.hashCode(key.hash()) + database;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Address that
                    && database == that.database
                    && key.equals(that.key);
        }
    }

    final ReentrantLock lock = new ReentrantLock();
    private final @Nullable Table[] tables;
    private final Map<Address, Set<Watch>> watches = new HashMap<>();

    /** Where the log stood after the last unit that changed this shard. */
    long logPosition;

    /** Whether new tables keep their keys in order. */
    boolean indexed;

    long changes;
    long hits;
    long misses;
    long expired;

    Shard(int databases) {
        tables = new Table[databases];
    }

    /** A database's table, or null while it has no key here. */
    @Nullable Table table(int database) {
        return tables[database];
    }

    /** The table that was this database's at the latest cut, if it is still here. */
    @Nullable Table tableAtCut(int database) {
        for (int i = 0; i < tables.length; i++) {
            Table table = tables[(database + i) % tables.length];
            if (table != null && table.databaseAtCut == database) {
                return table;
            }
        }
        return null;
    }

    void setTable(int database, @Nullable Table table) {
        tables[database] = table;
    }

    void watch(Address address, Watch watch) {
        watches.computeIfAbsent(address, _ -> new HashSet<>()).add(watch);
    }

    void unwatch(Address address, Watch watch) {
        Set<Watch> watching = watches.get(address);
        if (watching != null && watching.remove(watch) && watching.isEmpty()) {
            watches.remove(address);
        }
    }

    void touch(int database, Key key) {
        if (!watches.isEmpty()) {
            watches.getOrDefault(new Address(database, key), Set.of()).forEach(Watch::trip);
        }
    }

    /** Trips the watches on the keys of a database that pass a test. */
    void touchAll(int database, Predicate<Key> affected) {
        watches.forEach(
                (address, watching) -> {
                    if (address.database() == database && affected.test(address.key())) {
                        watching.forEach(Watch::trip);
                    }
                });
    }
}
