package dev.olivine.server.engine.blocking;

import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClient.WaitOutcome;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The blocked clients of one server.
 *
 * <p>A waiter is served by the unit that makes its key ready, before that unit unlocks. So nobody
 * can take the element first, and the push and the pop reach the log together. But a waiter may
 * need other shards than the writer's, for its other keys or to move an element to, where yet
 * another may wait. Locks cannot be added in mid-unit, so a writer first adds to its set, by {@link
 * #withShardsOfWaiters}, all the shards that the waiters in it could need, and once it holds them,
 * checks that this is still so.
 */
public final class BlockedClients implements AutoCloseable {
    private final Keyspace keyspace;
    private final List<ShardWaitQueues> byShard =
            Stream.generate(ShardWaitQueues::new).limit(Keyspace.SHARDS).toList();

    /**
     * The shards in which somebody waits, as a bit set. A bit changes only under its shard's lock.
     */
    private final AtomicLong occupied = new AtomicLong();

    private final Map<Long, BlockedClient> byClient = new ConcurrentHashMap<>();

    /**
     * Timeouts have a thread of their own, because a virtual thread's timed park can hang before
     * JDK 25.0.3.
     */
    private final ScheduledThreadPoolExecutor timeouts;

    private volatile boolean refusing;

    /** Starts a thread only when a wait first has a timeout. */
    public BlockedClients(Keyspace keyspace, ThreadFactory threads) {
        this.keyspace = keyspace;
        timeouts = new ScheduledThreadPoolExecutor(1, threads);
        timeouts.setRemoveOnCancelPolicy(true);
    }

    /** Adds the shards that serving the waiters in these may touch. Exact if all are locked. */
    public long withShardsOfWaiters(long shardSet) {
        long wide = shardSet;
        long seen = 0;
        long occupiedNow = occupied.get();
        while ((wide & occupiedNow & ~seen) != 0) {
            int shard = Long.numberOfTrailingZeros(wide & occupiedNow & ~seen);
            seen |= 1L << shard;
            wide |= byShard.get(shard).neededShards();
        }
        return wide;
    }

    /**
     * Begins to note which keys a unit makes ready. The unit must hold the shards that {@link
     * #withShardsOfWaiters} gave.
     *
     * @return null if nobody waits in these shards
     */
    public @Nullable ReadyKeys observe(UnitOfWork work, long shardSet) {
        if ((occupied.get() & shardSet) == 0) {
            return null;
        }
        ReadyKeys ready = new ReadyKeys(this, keyspace, work);
        work.keyspace().observe(ready);
        return ready;
    }

    /**
     * Puts a client at the end of its keys' queues. Their shards must be locked.
     *
     * @param timeoutMillis in real time, whatever the keyspace's clock says; 0 is never
     */
    public BlockedClient enter(BlockedClient.Demand demand, long timeoutMillis) {
        return enter(demand, timeoutMillis, WaitOutcome.TIMED_OUT);
    }

    /** The same, with another outcome for when the timeout passes. */
    public BlockedClient enter(
            BlockedClient.Demand demand, long timeoutMillis, WaitOutcome onTimeout) {
        BlockedClient blockedClient =
                new BlockedClient(demand, decided -> byClient.remove(demand.client(), decided));
        for (Key key : demand.keys()) {
            queuesOf(key).add(key, blockedClient);
            occupied.accumulateAndGet(key.shardSet(), (shards, shard) -> shards | shard);
        }
        byClient.put(demand.client(), blockedClient);
        if (refusing) {
            blockedClient.end(WaitOutcome.ABANDONED);
        } else if (timeoutMillis > 0) {
            Future<?> timeout =
                    timeouts.schedule(
                            () -> blockedClient.end(onTimeout),
                            timeoutMillis,
                            TimeUnit.MILLISECONDS);
            blockedClient.whenOver(() -> timeout.cancel(false));
        }
        return blockedClient;
    }

    /** Takes a waiter out of its keys' queues. Their shards must be locked. */
    public void leave(BlockedClient blockedClient) {
        for (Key key : blockedClient.demand().keys()) {
            ShardWaitQueues queues = queuesOf(key);
            queues.remove(key, blockedClient);
            if (queues.all().isEmpty()) {
                occupied.accumulateAndGet(key.shardSet(), (shards, shard) -> shards & ~shard);
            }
        }
    }

    /**
     * Ends the waits that depend on a key which has expired or was evicted. Any unit may find that,
     * and holds only the key's own shard for it, so it cannot serve them.
     */
    public void endWaitsOnLostKey(int database, Key key) {
        WaitQueue queue =
                (occupied.get() & key.shardSet()) == 0 ? null : queuesOf(key).of(database, key);
        if (queue != null && queue.dependents > 0) {
            queue.waiters.forEach(blockedClient -> blockedClient.lose(key));
        }
    }

    /** Ends a client's wait. Returns false if it is not waiting. */
    public boolean end(long client, WaitOutcome ending) {
        BlockedClient blockedClient = byClient.get(client);
        return blockedClient != null && blockedClient.end(ending);
    }

    public int count() {
        return byClient.size();
    }

    /** Returns how many of the waits have a timeout. */
    public int countWithTimeout() {
        return timeouts.getQueue().size();
    }

    /** Returns how many keys are waited for. Every shard must be locked. */
    public int countKeys() {
        return occupied.get() == 0
                ? 0
                : byShard.stream().mapToInt(queues -> queues.all().size()).sum();
    }

    /** Returns how many of those have a waiter whose wait ends if the key goes. */
    public long countKeysWithDependents() {
        return occupied.get() == 0 ? 0 : queues().filter(queue -> queue.dependents > 0).count();
    }

    /** Ends every wait, and any that begins later. */
    public void abandonAll() {
        refusing = true;
        endAll(WaitOutcome.ABANDONED);
    }

    /** Ends the waits for keys of one database. */
    public void endAll(int database, WaitOutcome ending) {
        byClient.values().stream()
                .filter(blockedClient -> blockedClient.demand().database() == database)
                .filter(blockedClient -> !blockedClient.demand().keys().isEmpty())
                .forEach(blockedClient -> blockedClient.end(ending));
    }

    public void endAll(WaitOutcome ending) {
        byClient.values().forEach(blockedClient -> blockedClient.end(ending));
    }

    /** Ends the timeouts' thread. Call it when no client is left. */
    @Override
    public void close() {
        timeouts.close();
    }

    ShardWaitQueues queuesOf(Key key) {
        return byShard.get(Long.numberOfTrailingZeros(key.shardSet()));
    }

    Stream<WaitQueue> queues() {
        return byShard.stream().flatMap(queues -> queues.all().stream());
    }
}
