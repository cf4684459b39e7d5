package dev.olivine.storage.keyspace;

/** The counts of what has happened to keys since the keyspace was made. */
public record KeyspaceTotals(
        long changes, long hits, long misses, long expired, long expiredFields, long evicted) {
    /** Adds up the shards' counters. Every shard must be locked. */
    public static KeyspaceTotals of(LockedKeyspace locked) {
        long changes = 0;
        long hits = 0;
        long misses = 0;
        long expired = 0;
        long expiredFields = 0;
        long evicted = 0;
        for (Shard shard : locked.allShards()) {
            changes += shard.changes;
            hits += shard.hits;
            misses += shard.misses;
            expired += shard.expired;
            expiredFields += shard.expiredFields;
            evicted += shard.evicted;
        }
        return new KeyspaceTotals(changes, hits, misses, expired, expiredFields, evicted);
    }
}
