package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.EntryTable;
import dev.olivine.storage.value.LargeMemberTable;

import org.jspecify.annotations.Nullable;

/**
 * Brings the entries of some keys into the processor's cache, ahead of the commands that want them.
 *
 * <p>In a large table a lookup is a chain of cache misses, and one lookup at a time waits for each.
 * This class takes a pipeline's lookups a step at a time, each step in a short loop, so that their
 * misses overlap: first those of its keys, and then, for keys that are large collections, those of
 * the members that it seems to name.
 *
 * <p>It takes no lock and may see a table in the middle of a change, so what it finds are only
 * guesses. It keeps numbers and no references, since storing one costs a barrier of the collector.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    private static final int ABSENT = -1;
    private static final int LINE_BYTES = 64;

    /** The processor's own prefetching takes over in a longer block. */
    private static final int MAX_FETCHED_BYTES = 768;

    private final Keyspace keyspace;
    private final long[] hashes = new long[BATCH];
    private final int[] addresses = new int[BATCH];
    private final int[] bodyNumbers = new int[BATCH];
    private final long[] memberHashes = new long[BATCH];

    /** For each key, the offset and length of the two words after it. */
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
        boolean several = false;
        int sum = 0;
        for (int i = 0; i < count; i++) {
            several |= hashes[i] != hashes[0];
            KeyTable table = tableOf(i, database);
            sum += table == null ? 0 : table.touchSlot(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            KeyTable table = tableOf(i, database);
            addresses[i] = table == null ? NULL : table.guessAddress(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            sum += touchStart(tableOf(i, database), addresses[i]);
        }
        int withBodies = 0;
        for (int i = 0; i < count; i++) {
            KeyTable table = tableOf(i, database);
            if (table != null && addresses[i] != NULL) {
                sum += touchRest(table, addresses[i]);
                bodyNumbers[i] = table.guessBodyNumber(addresses[i]);
                withBodies |= bodyNumbers[i] == ABSENT ? 0 : 1 << i;
            }
        }
        digest = sum;
        count = 0;
        return (withBodies != 0 && fetchMembers(withBodies, database, words)) || several;
    }

    /** Takes the keys that have large values as a bit set. Returns whether any names a member. */
    private boolean fetchMembers(int withBodies, int database, byte[] words) {
        int named = 0;
        int sum = 0;
        for (int rest = withBodies; rest != 0; rest &= rest - 1) {
            int i = Integer.numberOfTrailingZeros(rest);
            LargeMemberTable members = membersOf(i, database);
            // A sorted set's member comes after its score, if there is one.
            boolean scored = members != null && members.tree != null;
            int at = 4 * i + (scored && following[4 * i + 2] != ABSENT ? 2 : 0);
            if (members != null && following[at] != ABSENT) {
                memberHashes[i] = keyspace.hash(words, following[at], following[at + 1]);
                named |= 1 << i;
            }
        }
        for (int rest = named; rest != 0; rest &= rest - 1) {
            int i = Integer.numberOfTrailingZeros(rest);
            LargeMemberTable members = membersOf(i, database);
            sum += members == null ? 0 : members.touchSlot(memberHashes[i]);
        }
        for (int rest = named; rest != 0; rest &= rest - 1) {
            int i = Integer.numberOfTrailingZeros(rest);
            LargeMemberTable members = membersOf(i, database);
            sum += members == null ? 0 : touchStart(members, members.guessAddress(memberHashes[i]));
        }
        digest += sum;
        return named != 0;
    }

    private static int touchStart(@Nullable EntryTable table, int address) {
        return table == null
                ? 0
                : table.touchBlock(address, 0) + table.touchBlock(address, LINE_BYTES - 1);
    }

    private static int touchRest(EntryTable table, int address) {
        int sum = 0;
        int last = Math.min(table.guessBlockBytes(address), MAX_FETCHED_BYTES) - 1;
        for (int distance = last; distance >= LINE_BYTES; distance -= LINE_BYTES) {
            sum += table.touchBlock(address, distance);
        }
        return sum;
    }

    private @Nullable LargeMemberTable membersOf(int index, int database) {
        KeyTable table = tableOf(index, database);
        return table != null
                        && table.guessBody(bodyNumbers[index]) instanceof LargeMemberTable members
                ? members
                : null;
    }

    private @Nullable KeyTable tableOf(int index, int database) {
        return keyspace.shards[Key.shard(hashes[index])].table(database);
    }
}
