package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * Brings the entries of some keys into the processor's cache, ahead of the commands that want them.
 *
 * <p>In a large table a lookup is a chain of cache misses, and one lookup at a time waits for each.
 * A {@link Chase} lets a pipeline's overlap: first those of its keys, and then, for keys that are
 * large collections, those of the members that it seems to name.
 */
public final class Prefetcher {
    public static final int BATCH = Chase.MAX_LOOKUPS;

    private static final int ABSENT = -1;

    private final Keyspace keyspace;
    private final long[] hashes = new long[BATCH];

    /** For each key, the offset and length of the two words after it. */
    private final int[] following = new int[4 * BATCH];

    private int count;

    /** Gives the reads a use, or the compiler would drop them. */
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

    /**
     * Adds the first or second word after the latest key, as a range of the array given to fetch.
     */
    public void addFollowing(int distance, int offset, int length) {
        int at = 4 * (count - 1) + 2 * (distance - 1);
        following[at] = offset;
        following[at + 1] = length;
    }

    /** Returns whether there was more than one thing to fetch, so that misses could overlap. */
    public boolean fetch(int database, byte[] words) {
        Chase keys = new Chase();
        boolean several = false;
        for (int i = 0; i < count; i++) {
            several |= hashes[i] != hashes[0];
            Table table = tableOf(i, database);
            keys.add(table == null ? null : table.directory, hashes[i]);
        }
        digest = keys.run();
        Chase members = null;
        for (int i = 0; i < count; i++) {
            byte[] entry = keys.entry(i);
            Table table = entry != null && Packed.hasBody(entry) ? tableOf(i, database) : null;
            if (entry != null
                    && table != null
                    && table.guessBody(entry) instanceof Dictionary body) {
                // A sorted set's member comes after its score, if there is one.
                int at = 4 * i + (body.tree != null && following[4 * i + 2] != ABSENT ? 2 : 0);
                if (following[at] != ABSENT) {
                    members = members == null ? new Chase() : members;
                    members.add(
                            body.directory, keyspace.hash(words, following[at], following[at + 1]));
                }
            }
        }
        digest += members == null ? 0 : members.run();
        count = 0;
        return several || members != null;
    }

    private @Nullable Table tableOf(int index, int database) {
        return keyspace.shards[Key.shard(hashes[index])].table(database);
    }
}
