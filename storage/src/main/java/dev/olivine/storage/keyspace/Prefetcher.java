package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.PrefetchBatch;
import dev.olivine.storage.value.LargeMemberTable;

import org.jspecify.annotations.Nullable;

/**
 * Brings the entries of some keys into the processor's cache, ahead of the commands that want them.
 *
 * <p>In a large table a lookup is a chain of cache misses, and one lookup at a time waits for each.
 * A {@link PrefetchBatch} lets a pipeline's overlap: first those of its keys, and then, for keys
 * that are large collections, those of the members that it seems to name.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    private static final int ABSENT = -1;

    private final Keyspace keyspace;
    private final long[] hashes = new long[BATCH];

    /** For each key, the offset and length of the first and the last word after it. */
    private final int[] following = new int[4 * BATCH];

    private int count;

    /** The reads are summed here, or the compiler would remove them. */
    int digest;

    public Prefetcher(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Adds a key by its hash, of at most {@link #BATCH} between fetches. */
    public void add(long hash) {
        following[4 * count] = ABSENT;
        following[4 * count + 2] = ABSENT;
        hashes[count++] = hash;
    }

    /** Adds the first or last word after the latest key, as a range of the array given to fetch. */
    public void addFollowing(boolean isLast, int offset, int length) {
        int at = 4 * (count - 1) + (isLast ? 2 : 0);
        following[at] = offset;
        following[at + 1] = length;
    }

    /** Returns whether there was more than one thing to fetch, so that misses could overlap. */
    public boolean fetch(int database, byte[] words) {
        PrefetchBatch keys = new PrefetchBatch(count);
        boolean several = false;
        for (int i = 0; i < count; i++) {
            several |= hashes[i] != hashes[0];
            keys.add(tableOf(i, database), hashes[i]);
        }
        digest = keys.run();
        PrefetchBatch members = null;
        for (int i = 0; i < count; i++) {
            int bodyNumber = keys.bodyNumber(i);
            KeyTable table = bodyNumber < 0 ? null : tableOf(i, database);
            if (table != null && table.guessBody(bodyNumber) instanceof LargeMemberTable body) {
                // A sorted set's member comes last, after any options, score or position.
                int at = 4 * i + (body.tree != null && following[4 * i + 2] != ABSENT ? 2 : 0);
                if (following[at] != ABSENT) {
                    members = members == null ? new PrefetchBatch(count - i) : members;
                    members.add(body, keyspace.hash(words, following[at], following[at + 1]));
                }
            }
        }
        digest += members == null ? 0 : members.run();
        count = 0;
        return several || members != null;
    }

    private @Nullable KeyTable tableOf(int index, int database) {
        return keyspace.shards[Key.shard(hashes[index])].table(database);
    }
}
