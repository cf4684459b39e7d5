package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * One database as a {@link Unit} sees it, and the gateway for every change.
 *
 * <p>Expiry on access, snapshot capture, memory accounting, key order, WATCH and observers all
 * happen below these methods, so a command cannot forget one. A method that takes a key needs that
 * key's shard locked; the others need every shard.
 */
public final class Database {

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
        return unit.entry(packed);
    }

    /** Looks a key up on the way to changing it. */
    public @Nullable Entry find(Key key) {
        byte[] packed = alive(unit.shard(key), key);
        return packed == null ? null : unit.entry(packed);
    }

    /** Stores a copy of a value, in place of any other. */
    public Entry put(Key key, Bytes value, long deadline) {
        Shard shard = unit.shard(key);
        Table table = tableToWrite(shard, key);
        long before = table.heapBytes();
        byte[] packed =
                table.sweep != null && value.length() >= Packed.MIN_FILED_VALUE
                        ? table.put(key, Packed.filed(key, value, deadline, unit.addressOf(value)))
                        : table.put(key, value, deadline);
        return written(shard, key, packed, table.heapBytes() - before);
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
        byte[] packed = table.patch(key, offset, patch, unit.values);
        return written(shard, key, packed, table.heapBytes() - before).length();
    }

    /** The bytes that a {@link #patch} which ends at {@code end} would allocate. */
    public long patchCost(Key key, int end) {
        Table table = unit.shard(key).table(index);
        return table == null || find(key) == null ? end : table.patchCost(key, end);
    }

    /** The bytes that {@link #setDeadline} would allocate, because someone needs the old entry. */
    public long editCost(Key key) {
        Table table = unit.shard(key).table(index);
        return table == null ? 0 : table.editCost(key);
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
        if (unit.observer != null) {
            unit.observer.deleted(index, key);
        }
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
        if (unit.observer != null && size() > 0) {
            unit.observer.replaced(index);
        }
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
        if (unit.observer != null) {
            unit.observer.replaced(index);
            unit.observer.replaced(other);
        }
    }

    /** The number of keys, with those that are due but not yet removed. */
    public long size() {
        return sum(Table::size);
    }

    /** The number of keys that have a deadline. */
    public long expiring() {
        return sum(table -> table.deadlines.count());
    }

    /** The mean time to live of the keys that have one, to within a second. */
    public long meanTtlMillis() {
        long expiring = expiring();
        double meanSeconds =
                sum(table -> table.deadlines.sumSeconds()) / (double) Math.max(expiring, 1);
        return Math.max((long) (meanSeconds * 1000) - unit.now(), 0);
    }

    public Search search() {
        return new Search(unit, index);
    }

    /** Returns how many keys it removed. */
    int removeDueSample(Table table) {
        List<byte[]> due = new ArrayList<>();
        table.deadlines.sampleDue(unit.dueBefore(), due);
        for (byte[] packed : due) {
            Key key = unit.keyspace.key(Packed.key(packed));
            expire(unit.shard(key), table, key);
        }
        return due.size();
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
        if (table != null && table.deadlines.count() > 0 && alive(shard, key) == null) {
            table = shard.table(index);
        }
        if (table == null) {
            table = new Table(unit.keyspace.valuesOnDisk());
            if (shard.indexed) {
                table.order();
            }
            shard.setTable(index, table);
            unit.grownBytes += table.heapBytes();
        }
        return table;
    }

    private void expire(Shard shard, Table table, Key key) {
        remove(shard, table, key);
        shard.expired++;
        unit.listener.expired(index, key);
        if (unit.observer != null) {
            unit.observer.expired(index, key);
        }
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

    private Entry written(Shard shard, Key key, byte[] packed, long grownBytes) {
        edited(shard, key, grownBytes);
        Entry entry = unit.entry(packed);
        if (unit.observer != null) {
            unit.observer.written(index, entry);
        }
        return entry;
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
