package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;

/** Draws keys that may have expired from one locked shard. */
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
                return locked.database(index).keys.removeDueSample(table);
            }
            Key hash = table.hashDueBefore(dueBefore);
            if (hash != null) {
                locked.database(index).keys.findLive(shard, hash);
                return 0;
            }
        }
        return -1;
    }
}
