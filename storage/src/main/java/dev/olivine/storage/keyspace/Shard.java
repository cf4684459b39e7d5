package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.Key;
import dev.olivine.storage.table.PackedEntry;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * The keys, in every database, whose hash picks this shard. It is its own lock, which spares each
 * request a cache line, and that lock guards all of its state. {@link LockedKeyspace#shard} checks
 * that, since {@code @GuardedBy} cannot follow a lock that is held across methods.
 */
final class Shard extends ShardLocks.ShardLock {
    final RandomGenerator random;
    private final @Nullable KeyTable[] tables;

    /** The same as {@code tables[0]}, which most clients use, but one read nearer. */
    private @Nullable KeyTable firstTable;

    private final Map<DatabaseKey, Set<WatchedKeys>> watches = new HashMap<>();
    private boolean isWatched;

    /**
     * An empty table, kept so that a queue or a lock that comes and goes does not make a new one
     * each time.
     */
    private @Nullable KeyTable spare;

    /** Where the log stood after the last unit that changed this shard. */
    long logPosition;

    /** Growth that {@link Keyspace#usedBytes} does not count yet. */
    long unpublishedBytes;

    /** Whether new tables keep their keys in order. */
    boolean indexed;

    long changes;
    long flushes;
    long hits;
    long misses;
    long expired;
    long expiredFields;
    long evicted;

    Shard(int databases, RandomGenerator random) {
        this.random = random;
        tables = new KeyTable[databases];
    }

    /** Returns a database's table, or null while it has no key here. */
    @Nullable KeyTable table(int database) {
        return database == 0 ? firstTable : tables[database];
    }

    /** Has each table remember its database, for {@link #tableAtSnapshot}. */
    void noteDatabasesAtSnapshot() {
        for (int database = 0; database < tables.length; database++) {
            KeyTable table = tables[database];
            if (table != null) {
                table.databaseAtSnapshot = database;
            }
        }
    }

    /**
     * Returns the table that was this database's when the latest relocation began, if it is still
     * here.
     */
    @Nullable KeyTable tableAtSnapshot(int database) {
        for (int i = 0; i < tables.length; i++) {
            KeyTable table = tables[(database + i) % tables.length];
            if (table != null && table.databaseAtSnapshot == database) {
                return table;
            }
        }
        return null;
    }

    KeyTable newTable(int database, Keyspace keyspace) {
        KeyTable table = spare == null ? new KeyTable(keyspace) : spare;
        spare = null;
        if (indexed) {
            table.order();
        }
        setTable(database, table);
        return table;
    }

    void dropTable(int database) {
        KeyTable table = Objects.requireNonNull(tables[database]);
        setTable(database, null);
        if (table.discard()) {
            spare = table;
        }
    }

    void swap(int first, int second, Predicate<PackedEntry> isDue) {
        KeyTable mine = tables[first];
        KeyTable theirs = tables[second];
        Predicate<Key> inEither = key -> hasLive(mine, key, isDue) || hasLive(theirs, key, isDue);
        touchAll(first, inEither);
        touchAll(second, inEither);
        setTable(first, theirs);
        setTable(second, mine);
    }

    private static boolean hasLive(
            @Nullable KeyTable table, Key key, Predicate<PackedEntry> isDue) {
        int address = table == null ? NULL : table.find(key);
        return table != null && address != NULL && !isDue.test(table.entry(address));
    }

    private void setTable(int database, @Nullable KeyTable table) {
        tables[database] = table;
        firstTable = tables[0];
    }

    /**
     * Returns one of some databases, chosen in proportion to its number of eligible keys, or -1 if
     * none has any.
     */
    int drawDatabase(boolean onlyExpiring, IntPredicate databases) {
        int chosen = -1;
        long total = 0;
        for (int database = 0; database < tables.length; database++) {
            KeyTable table =
                    tables[database] != null && databases.test(database) ? tables[database] : null;
            int weight = table == null ? 0 : onlyExpiring ? table.deadlines.count() : table.size();
            total += weight;
            chosen = weight > 0 && random.nextLong(total) < weight ? database : chosen;
        }
        return chosen;
    }

    void watch(DatabaseKey address, WatchedKeys watch) {
        watches.computeIfAbsent(address, _ -> new HashSet<>()).add(watch);
        isWatched = true;
    }

    void unwatch(DatabaseKey address, WatchedKeys watch) {
        Set<WatchedKeys> watching = watches.get(address);
        if (watching != null && watching.remove(watch) && watching.isEmpty()) {
            watches.remove(address);
            isWatched = !watches.isEmpty();
        }
    }

    int watchedKeys() {
        return watches.size();
    }

    void touch(int database, Key key) {
        if (isWatched) {
            watches.getOrDefault(new DatabaseKey(database, key), Set.of())
                    .forEach(WatchedKeys::markChanged);
        }
    }

    /** Marks the watches on a database's keys as changed, for the keys that pass a test. */
    void touchAll(int database, Predicate<Key> affected) {
        watches.forEach(
                (address, watching) -> {
                    if (address.database() == database && affected.test(address.key())) {
                        watching.forEach(WatchedKeys::markChanged);
                    }
                });
    }
}
