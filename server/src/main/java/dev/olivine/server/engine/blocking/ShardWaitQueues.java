package dev.olivine.server.engine.blocking;

import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The lines for the keys of one shard, whose lock guards them. */
final class ShardWaitQueues {
    /** Hashed with the keyspace's seed, so that a client cannot choose keys that collide. */
    private record Place(int database, Key key) {
        @Override
        public int hashCode() {
            return Long.hashCode(key.hash()) + database;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Place that && database == that.database && key.equals(that.key);
        }
    }

    private Map<Place, WaitQueue> lines = new HashMap<>();

    /** For each shard, how many of the places in these lines need it. */
    private final int[] needs = new int[Keyspace.SHARDS];

    private volatile long neededShards;

    /** The shards that serving these lines may touch. Without the lock, it is only a hint. */
    long neededShards() {
        return neededShards;
    }

    @Nullable WaitQueue of(int database, Key key) {
        return lines.get(new Place(database, key));
    }

    Collection<WaitQueue> all() {
        return lines.values();
    }

    void add(Key key, BlockedClient blockedClient) {
        int database = blockedClient.order().database();
        WaitQueue line = of(database, key);
        if (line == null) {
            // A copy, as the line may outlast the request of its first waiter.
            line = new WaitQueue(database, new Key(key.toArray(), 0, key.length(), key.hash()));
            lines.put(new Place(database, line.key), line);
        }
        if (line.waiters.add(blockedClient)) {
            line.dependents += blockedClient.dependsOnKeys() ? 1 : 0;
            count(blockedClient, 1);
        }
    }

    void remove(Key key, BlockedClient blockedClient) {
        WaitQueue line = of(blockedClient.order().database(), key);
        if (line != null && line.waiters.remove(blockedClient)) {
            line.dependents -= blockedClient.dependsOnKeys() ? 1 : 0;
            count(blockedClient, -1);
            if (line.waiters.isEmpty()) {
                lines.remove(new Place(line.database, key));
            }
            if (lines.isEmpty()) {
                lines = new HashMap<>(); // A map never shrinks its table.
            }
        }
    }

    private void count(BlockedClient blockedClient, int change) {
        long needed = neededShards;
        for (long rest = blockedClient.order().shardSet(); rest != 0; rest &= rest - 1) {
            int shard = Long.numberOfTrailingZeros(rest);
            needs[shard] += change;
            needed = needs[shard] > 0 ? needed | (1L << shard) : needed & ~(1L << shard);
        }
        neededShards = needed;
    }
}
