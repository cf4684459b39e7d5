package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.table.PrefetchBatch;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.LargeValue;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

/**
 * Brings the entries of some keys into the processor's cache, ahead of the commands that want them.
 *
 * <p>In a large table a lookup is a chain of cache misses, and one lookup at a time waits for each.
 * A {@link PrefetchBatch} lets a pipeline's overlap: first those of its keys, and then, for keys
 * that are large collections, those of the members that it seems to name, and for long strings
 * those of the bytes that it seems to want.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    private static final int LINE_BYTES = 64;
    private static final int MAX_MODULE_BYTES = 512;

    private final Keyspace keyspace;
    private final long[] hashes = new long[BATCH];

    /** For each key, the offset and length of the first and the last word after it, or 0. */
    private final long[] following = new long[2 * BATCH];

    /** The keys whose values are not wanted, as a bit set. */
    private long headsOnly;

    /** For each key in {@link #withOffsets}, two offsets in its string. */
    private final int[] offsets = new int[2 * BATCH];

    private long withOffsets;
    private int count;

    // A client's entries tend to be alike, so each batch tells how much the next should read.
    private int keyEntryBytes;
    private int memberEntryBytes;
    private boolean foundLongValue;

    /** The reads are summed here, or the compiler would remove them. */
    int digest;

    public Prefetcher(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Returns how many keys have been added since the last fetch. */
    public int count() {
        return count;
    }

    /** Adds a key by its hash, of at most {@link #BATCH} between fetches. */
    public void add(long hash, boolean wantsValue) {
        following[2 * count] = 0;
        following[2 * count + 1] = 0;
        headsOnly |= (wantsValue ? 0 : 1L) << count;
        hashes[count++] = hash;
    }

    /** Adds the first or last word after the latest key, as a range of the array given to fetch. */
    public void addFollowing(boolean isLast, int offset, int length) {
        following[2 * (count - 1) + (isLast ? 1 : 0)] = (long) offset << Integer.SIZE | length;
    }

    /** Returns whether offsets are worth working out. A short string is fetched whole anyway. */
    public boolean wantsOffsets() {
        return foundLongValue;
    }

    /** Adds two places in the latest key's string. They may be the same, or out of range. */
    public void addOffsets(long first, long second) {
        offsets[2 * (count - 1)] = (int) first & Integer.MAX_VALUE;
        offsets[2 * (count - 1) + 1] = (int) second & Integer.MAX_VALUE;
        withOffsets |= 1L << (count - 1);
    }

    /** Returns whether there was more than one thing to fetch, so that misses could overlap. */
    public boolean fetch(int database, byte[] words) {
        PrefetchBatch keys = new PrefetchBatch(count);
        long differences = 0;
        for (int i = 0; i < count; i++) {
            differences |= hashes[i] ^ hashes[0];
            keys.add(tableOf(i, database), hashes[i], (headsOnly >>> i & 1) != 0);
        }
        digest = keys.run(keyEntryBytes);
        keyEntryBytes = keys.leastBytes();
        foundLongValue = keys.foundLongValue();
        boolean hasMembers = keys.withBodies() != 0 && fetchMembers(keys, database, words);
        boolean hasChunks = withOffsets != 0 && fetchOffsets(keys, database);
        if ((keys.withBodies() & ~headsOnly) != 0 && differences != 0) {
            fetchModuleValues(keys, database);
        }
        count = 0;
        headsOnly = 0;
        withOffsets = 0;
        return differences != 0 || hasMembers || hasChunks;
    }

    /** Returns whether any of the strings was a large one. */
    private boolean fetchOffsets(PrefetchBatch keys, int database) {
        @Nullable LargeString[] strings = new LargeString[count];
        for (long rest = withOffsets & keys.withBodies(); rest != 0; rest &= rest - 1) {
            int i = Long.numberOfTrailingZeros(rest);
            int bodyNumber = keys.bodyNumber(i);
            KeyTable table = bodyNumber < 0 ? null : tableOf(i, database);
            if (table != null && table.guessBody(bodyNumber) instanceof LargeString body) {
                strings[i] = body;
            }
        }
        int sum = 0;
        for (long rest = withOffsets; rest != 0; rest &= rest - 1) {
            int i = Long.numberOfTrailingZeros(rest);
            LargeString string = strings[i];
            sum +=
                    string == null
                            ? keys.valueByte(i, offsets[2 * i])
                                    + keys.valueByte(i, offsets[2 * i + 1])
                            : string.guessByte(offsets[2 * i])
                                    + string.guessByte(offsets[2 * i + 1]);
        }
        digest += sum;
        return (withOffsets & keys.withBodies()) != 0;
    }

    /** Follows the references from entries to extensions' values, in one loop for each step. */
    private void fetchModuleValues(PrefetchBatch keys, int database) {
        int[] numbers = new int[count];
        @Nullable KeyTable[] tables = new KeyTable[count];
        for (long rest = keys.withBodies() & ~headsOnly; rest != 0; rest &= rest - 1) {
            int i = Long.numberOfTrailingZeros(rest);
            numbers[i] = keys.bodyNumber(i);
            tables[i] = numbers[i] < 0 ? null : tableOf(i, database);
        }
        @Nullable LargeValue[] bodies = new LargeValue[count];
        for (int i = 0; i < count; i++) {
            KeyTable table = tables[i];
            bodies[i] = table == null ? null : table.guessBody(numbers[i]);
        }
        byte[] @Nullable [] arrays = new byte[count][];
        for (int i = 0; i < count; i++) {
            arrays[i] = bodies[i] instanceof ModuleBody<?> body ? body.guessArray() : null;
        }
        int sum = 0;
        for (byte[] array : arrays) {
            int end = array == null ? 0 : Math.min(array.length, MAX_MODULE_BYTES);
            for (int at = 0; array != null && at < end; at += LINE_BYTES) {
                sum += array[at];
            }
        }
        digest += sum;
    }

    /** Returns whether there was any member to fetch. */
    private boolean fetchMembers(PrefetchBatch keys, int database, byte[] words) {
        PrefetchBatch members = null;
        LargeValue value = null;
        int known = -1;
        for (long rest = keys.withBodies() & ~headsOnly; rest != 0; rest &= rest - 1) {
            int i = Long.numberOfTrailingZeros(rest);
            if (following[2 * i] == 0) {
                continue;
            } else if (known < 0 || hashes[i] != hashes[known]) {
                // Requests for a large collection tend to come in runs, which find it once.
                int bodyNumber = keys.bodyNumber(i);
                KeyTable table = bodyNumber < 0 ? null : tableOf(i, database);
                value = table == null ? null : table.guessBody(bodyNumber);
                known = i;
            }
            if (value instanceof LargeMemberTable body) {
                // A sorted set's member comes last, after any options, score or position.
                long last = following[2 * i + 1];
                long word = body.tree != null && last != 0 ? last : following[2 * i];
                members = members == null ? new PrefetchBatch(Long.bitCount(rest)) : members;
                members.add(
                        body,
                        keyspace.hash(words, (int) (word >>> Integer.SIZE), (int) word),
                        false);
            }
        }
        if (members != null) {
            digest += members.run(memberEntryBytes);
            memberEntryBytes = members.leastBytes();
        }
        return members != null;
    }

    private @Nullable KeyTable tableOf(int index, int database) {
        return keyspace.shards[Key.shard(hashes[index])].table(database);
    }
}
