package dev.olivine.storage;

import static dev.olivine.storage.Table.END;
import static dev.olivine.storage.Table.POSITION_BITS;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * One database as a {@link Unit} sees it, and the gateway for every change.
 *
 * <p>Expiry on access, snapshot capture, memory accounting and WATCH all happen below these
 * methods, so a command cannot forget one. A method that takes a key needs that key's shard locked;
 * the others need every shard.
 */
public final class Database {
    private static final int SCAN_STEP_SLOTS = 8;

    /** Bounds a SCAN call over slots that are empty or hold due keys. */
    private static final int SCAN_STEPS_PER_KEY = 10;

    private static final int RANDOM_KEY_DRAWS = 100;

    private final Unit unit;
    private final int index;

    Database(Unit unit, int index) {
        this.unit = unit;
        this.index = index;
    }

    public int index() {
        return index;
    }

    /** Looks a key up for a client to read, which counts as a hit or a miss. */
    public @Nullable Entry read(Key key) {
        Shard shard = unit.shard(key);
        byte[] packed = alive(shard, key);
        if (packed == null) {
            shard.misses++;
            return null;
        }
        shard.hits++;
        return new Entry(packed);
    }

    /** Looks a key up on the way to changing it. */
    public @Nullable Entry find(Key key) {
        byte[] packed = alive(unit.shard(key), key);
        return packed == null ? null : new Entry(packed);
    }

    /** Stores a copy of a value, in place of any other. */
    public void put(Key key, Bytes value, long deadline) {
        Shard shard = unit.shard(key);
        Table table = tableToWrite(shard, key);
        long before = table.heapBytes();
        table.put(key, value, deadline);
        edited(shard, key, table.heapBytes() - before);
    }

    /**
     * Writes into a value at an offset, making the key and padding with zeros if need be.
     *
     * @return the value's new length
     */
    public int patch(Key key, int offset, Bytes patch) {
        Shard shard = unit.shard(key);
        Table table = tableToWrite(shard, key);
        long before = table.heapBytes();
        int length = table.patch(key, offset, patch);
        edited(shard, key, table.heapBytes() - before);
        return length;
    }

    /** The bytes that a {@link #patch} which ends at {@code end} would allocate. */
    public long patchCost(Key key, int end) {
        return Table.patchCost(alive(unit.shard(key), key), end);
    }

    /** Gives a key a deadline, or none. Returns false if there is no such key. */
    public boolean setDeadline(Key key, long deadline) {
        Shard shard = unit.shard(key);
        Table table = shard.table(index);
        if (table == null || alive(shard, key) == null) {
            return false;
        }
        long before = table.heapBytes();
        table.setDeadline(key, deadline);
        edited(shard, key, table.heapBytes() - before);
        return true;
    }

    /** Returns false if there is no such key. */
    public boolean delete(Key key) {
        Shard shard = unit.shard(key);
        Table table = shard.table(index);
        if (table == null || alive(shard, key) == null) {
            return false;
        }
        remove(shard, table, key);
        unit.edits++;
        return true;
    }

    /** Adds a key to a watch. Returns false if it was there already. */
    public boolean watch(Key key, Watch watch) {
        Entry entry = find(key);
        Shard.Address address = new Shard.Address(index, key.copy());
        if (!watch.addresses.add(address)) {
            return false;
        }
        unit.shard(key).watch(address, watch);
        watch.shardSet |= key.shardSet();
        if (entry != null && entry.expires()) {
            watch.earliestDeadline = Math.min(watch.earliestDeadline, entry.deadline());
        }
        return true;
    }

    /** Removes every key, in a time that does not depend on their number. */
    public void clear() {
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(index);
            if (table != null) {
                shard.touchAll(index, key -> table.find(key) != null);
                shard.changes += table.size();
                unit.edits += table.size();
                drop(shard, table);
            }
        }
    }

    /** Exchanges the contents of this database and another. */
    public void swapWith(int other) {
        if (other == index) {
            return;
        }
        for (Shard shard : unit.allShards()) {
            Table mine = shard.table(index);
            Table theirs = shard.table(other);
            shard.touchAll(index, key -> holds(mine, key) || holds(theirs, key));
            shard.touchAll(other, key -> holds(mine, key) || holds(theirs, key));
            shard.setTable(index, theirs);
            shard.setTable(other, mine);
        }
        unit.allShards()[0].changes++;
        unit.edits++;
    }

    /** The number of keys, with those that are due but not yet removed. */
    public long size() {
        return sum(Table::size);
    }

    /** The number of keys that have a deadline. */
    public long expiring() {
        return sum(Table::expiring);
    }

    /** The mean time to live of the keys that have one, to within a second. */
    public long meanTtlMillis() {
        long expiring = expiring();
        double meanSeconds = sum(Table::deadlineSumSeconds) / (double) Math.max(expiring, 1);
        return Math.max((long) (meanSeconds * 1000) - unit.now(), 0);
    }

    /**
     * Visits about {@code count} live keys from a cursor on. A walk from 0 back to 0 meets every
     * key that exists throughout exactly once. The visitor must not change the database.
     *
     * @return the next cursor: a shard and a position in it, or 0 at the end
     */
    public long scan(long cursor, long count, Consumer<Entry> visitor) {
        Shard[] shards = unit.allShards();
        long[] visited = {0};
        Segment.Visitor liveEntries =
                (segment, slot) -> {
                    if (!unit.isDue(segment.entry(slot))) {
                        visitor.accept(new Entry(segment.entry(slot)));
                        visited[0]++;
                    }
                };
        long at = cursor;
        long steps = 0;
        while (at >>> POSITION_BITS < shards.length) {
            Table table = shards[(int) (at >>> POSITION_BITS)].table(index);
            int position = (int) at & (END - 1);
            if (table == null) {
                at += END - position;
            } else if (visited[0] >= count || steps++ / SCAN_STEPS_PER_KEY >= count) {
                return at;
            } else {
                int slots = Math.clamp(count - visited[0], SCAN_STEP_SLOTS, Segment.MAX_SLOTS);
                at += table.visit(position, slots, liveEntries) - position;
            }
        }
        return 0;
    }

    /** Draws a live key, or returns null if there is none. */
    public @Nullable Entry random() {
        long size = size();
        for (int draw = 0; draw < RANDOM_KEY_DRAWS && size > 0; draw++) {
            byte[] packed = draw(unit.keyspace.random.nextLong(size));
            if (!unit.isDue(packed)) {
                return new Entry(packed);
            }
        }
        // Nearly every key is due, so take the first that is not.
        List<Entry> found = new ArrayList<>();
        long cursor = 0;
        do {
            cursor = scan(cursor, SCAN_STEP_SLOTS, found::add);
        } while (cursor != 0 && found.isEmpty());
        return found.isEmpty() ? null : found.getFirst();
    }

    void removeDueSample(Table table) {
        List<byte[]> due = new ArrayList<>();
        table.sampleDue(unit.now(), due);
        for (byte[] packed : due) {
            Key key = unit.keyspace.key(new Entry(packed).key());
            expire(unit.shard(key), table, key);
        }
    }

    private byte[] draw(long rank) {
        long rest = rank;
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(index);
            if (table != null) {
                if (rest < table.size()) {
                    return table.random(unit.keyspace.random);
                }
                rest -= table.size();
            }
        }
        throw new IllegalArgumentException("no key has rank " + rank);
    }

    private byte @Nullable [] alive(Shard shard, Key key) {
        Table table = shard.table(index);
        if (table == null) {
            return null;
        }
        byte[] packed = table.find(key);
        if (packed == null || !unit.isDue(packed)) {
            return packed;
        }
        if (unit.removesDueKeys()) {
            expire(shard, table, key);
        }
        return null;
    }

    /** The table for a key that is about to be written, after any due entry has left it. */
    private Table tableToWrite(Shard shard, Key key) {
        Table table = shard.table(index);
        if (table != null && table.expiring() > 0 && alive(shard, key) == null) {
            table = shard.table(index);
        }
        if (table == null) {
            table = new Table();
            shard.setTable(index, table);
            unit.grownBytes += table.heapBytes();
        }
        return table;
    }

    private void expire(Shard shard, Table table, Key key) {
        remove(shard, table, key);
        shard.expired++;
        unit.listener.expired(index, key);
    }

    private void remove(Shard shard, Table table, Key key) {
        long before = table.heapBytes();
        table.remove(key);
        changed(shard, key, table.heapBytes() - before);
        if (table.size() == 0) {
            drop(shard, table);
        }
    }

    private void drop(Shard shard, Table table) {
        unit.grownBytes -= table.heapBytes();
        shard.setTable(index, null);
        table.discard();
    }

    private void edited(Shard shard, Key key, long grownBytes) {
        changed(shard, key, grownBytes);
        unit.edits++;
    }

    private void changed(Shard shard, Key key, long grownBytes) {
        unit.grownBytes += grownBytes;
        shard.changes++;
        shard.touch(index, key);
    }

    private long sum(ToLongFunction<Table> measure) {
        long sum = 0;
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(index);
            sum += table == null ? 0 : measure.applyAsLong(table);
        }
        return sum;
    }

    private static boolean holds(@Nullable Table table, Key key) {
        return table != null && table.find(key) != null;
    }
}
