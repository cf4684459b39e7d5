package dev.olivine.storage.keyspace;

import dev.olivine.storage.EvictionCandidate;
import dev.olivine.storage.Key;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Draws keys from one locked shard, for the two background jobs that remove keys: expiry and
 * eviction.
 */
public final class KeySampler {
    private KeySampler() {}

    /**
     * Removes one sample of expired keys, or else of a hash's expired fields.
     *
     * @param dueAt deadlines after this time are no reason to take a sample
     * @return how many keys it removed, or -1 if the shard has nothing that may have expired
     */
    public static int removeExpired(LockedKeyspace locked, int shardIndex, long dueAt) {
        Shard shard = locked.shard(shardIndex);
        for (int index = 0; index < locked.keyspace.databases(); index++) {
            KeyTable table = shard.table(index);
            if (table == null || !locked.removesDueKeys(index)) {
                continue;
            }
            long dueBefore = Math.min(dueAt + 1, locked.dueBefore());
            if (table.deadlines.mayHaveDue(dueBefore)) {
                return locked.database(index).removeDueSample(table);
            }
            Key hash = table.hashDueBefore(dueBefore);
            if (hash != null) {
                locked.database(index).findLive(shard, hash);
                return 0;
            }
        }
        return -1;
    }

    /** Draws up to {@code count} keys from one of the given databases that is not a mirror. */
    public static List<EvictionCandidate> drawForEviction(
            LockedKeyspace locked,
            int shardIndex,
            int count,
            boolean onlyExpiring,
            IntPredicate databases) {
        Shard shard = locked.shard(shardIndex);
        int index = shard.drawDatabase(onlyExpiring, databases.and(each -> !locked.isMirror(each)));
        KeyTable table = index < 0 ? null : shard.table(index);
        if (table == null) {
            return List.of();
        }
        int[] addresses = new int[count];
        int found = table.directory.sample(shard.random, onlyExpiring, addresses);
        AccessHistory history = new AccessHistory(locked, index);
        return Arrays.stream(addresses, 0, found)
                .mapToObj(table::entry)
                .map(history::describe)
                .toList();
    }
}
