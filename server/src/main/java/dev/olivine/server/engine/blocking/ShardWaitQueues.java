package dev.olivine.server.engine.blocking;

import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The wait queues for the keys of one shard, whose lock guards them. */
final class ShardWaitQueues {
    private Map<DatabaseKey, WaitQueue> queues = new HashMap<>();

    /** For each shard, how many waiters in these queues need it to be served. */
    private final int[] needs = new int[Keyspace.SHARDS];

    private volatile long neededShards;

    /**
     * Returns the shards that serving these queues may touch. Without the lock, it is only a hint.
     */
    long neededShards() {
        return neededShards;
    }

    @Nullable WaitQueue of(int database, Key key) {
        return queues.get(new DatabaseKey(database, key));
    }

    Collection<WaitQueue> all() {
        return queues.values();
    }

    void add(Key key, BlockedClient blockedClient) {
        int database = blockedClient.demand().database();
        WaitQueue queue = of(database, key);
        if (queue == null) {
            // A copy, as the queue may outlast the request of its first waiter.
            queue = new WaitQueue(database, new Key(key.toArray(), 0, key.length(), key.hash()));
            queues.put(new DatabaseKey(database, queue.key), queue);
        }
        if (queue.waiters.add(blockedClient)) {
            queue.dependents += blockedClient.dependsOnKeys() ? 1 : 0;
            count(blockedClient, 1);
        }
    }

    void remove(Key key, BlockedClient blockedClient) {
        WaitQueue queue = of(blockedClient.demand().database(), key);
        if (queue != null && queue.waiters.remove(blockedClient)) {
            queue.dependents -= blockedClient.dependsOnKeys() ? 1 : 0;
            count(blockedClient, -1);
            if (queue.waiters.isEmpty()) {
                queues.remove(new DatabaseKey(queue.database, key));
            }
            if (queues.isEmpty()) {
                queues = new HashMap<>(); // A map never shrinks its table.
            }
        }
    }

    private void count(BlockedClient blockedClient, int change) {
        long needed = neededShards;
        for (long rest = blockedClient.demand().shardSet(); rest != 0; rest &= rest - 1) {
            int shard = Long.numberOfTrailingZeros(rest);
            needs[shard] += change;
            needed = needs[shard] > 0 ? needed | (1L << shard) : needed & ~(1L << shard);
        }
        neededShards = needed;
    }
}
