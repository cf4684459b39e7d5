package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/**
 * Brings the entries of some keys into the processor's cache, ahead of the commands that want them.
 *
 * <p>In a large table a lookup is a chain of cache misses, and one lookup at a time waits for each.
 * Taking a pipeline's keys through each link together lets their misses overlap. This takes no
 * lock, so it may see a table in the middle of a change; nothing that it reads is used.
 */
public final class Prefetcher {
    /** About as many misses as a core keeps in flight. */
    public static final int BATCH = 16;

    private static final int CACHE_LINE_BYTES = 64;

    private final Keyspace keyspace;
    private final long[] hashes = new long[BATCH];
    private int count;

    /** Gives the reads a use, or the compiler would drop them. */
    int digest;

    public Prefetcher(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Adds a key, of at most {@link #BATCH} between fetches. */
    public void add(byte[] array, int offset, int length) {
        add(keyspace.hash(array, offset, length));
    }

    /** The same, by the key's hash. */
    public void add(long hash) {
        hashes[count++] = hash;
    }

    public void fetch(int database) {
        @Nullable Segment[] segments = new Segment[count];
        byte[] @Nullable [] entries = new byte[count][];
        int sum = 0;
        for (int i = 0; i < count; i++) {
            Table table = keyspace.shards[Key.shard(hashes[i])].table(database);
            segments[i] = table == null ? null : table.guessSegment(Key.position(hashes[i]));
        }
        for (int i = 0; i < count; i++) {
            Segment segment = segments[i];
            sum += segment == null ? 0 : segment.touch(Key.position(hashes[i]));
        }
        for (int i = 0; i < count; i++) {
            Segment segment = segments[i];
            entries[i] = segment == null ? null : segment.guess(Key.position(hashes[i]));
        }
        // The first loop does not wait for the lengths that the second one needs.
        for (byte[] entry : entries) {
            sum += entry == null ? 0 : entry[0];
        }
        for (byte[] entry : entries) {
            if (entry != null) {
                sum += entry[Math.min(CACHE_LINE_BYTES - 16, entry.length - 1)];
                sum += entry[Math.min(2 * CACHE_LINE_BYTES - 16, entry.length - 1)];
            }
        }
        digest = sum;
        count = 0;
    }
}
