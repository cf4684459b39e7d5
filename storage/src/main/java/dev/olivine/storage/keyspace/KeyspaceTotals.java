package dev.olivine.storage.keyspace;

import java.util.Arrays;
import java.util.function.ToLongFunction;

/** The counts of what has happened to keys since the keyspace was made. */
public record KeyspaceTotals(
        long changes, long hits, long misses, long expired, long expiredFields, long evicted) {
    /** Adds up the shards' counters. Every shard must be locked. */
    public static KeyspaceTotals of(LockedKeyspace locked) {
        Shard[] shards = locked.allShards();
        return new KeyspaceTotals(
                sum(shards, shard -> shard.changes),
                sum(shards, shard -> shard.hits),
                sum(shards, shard -> shard.misses),
                sum(shards, shard -> shard.expired),
                sum(shards, shard -> shard.expiredFields),
                sum(shards, shard -> shard.evicted));
    }

    private static long sum(Shard[] shards, ToLongFunction<Shard> counter) {
        return Arrays.stream(shards).mapToLong(counter).sum();
    }
}
