package dev.olivine.storage;

import dev.olivine.storage.Observer.Removal;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;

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
    private final Edits edits;
    private final StreamEdits streamEdits;
    private final Lookup reading = new Lookup(this, this::read);
    private final Lookup changing = new Lookup(this, this::find);

    Database(Unit unit, int index) {
        this.unit = unit;
        this.index = index;
        this.edits = new Edits(unit, this);
        this.streamEdits = new StreamEdits(unit, this);
    }

    public int index() {
        return index;
    }

    /** Whether a command that only reads may tidy what it reads, which has to be logged. */
    public boolean readsMayWrite() {
        return unit.removesDueKeys(index) || unit.isReplaying();
    }

    /** Looks a key up for a client to read, which counts as a hit or a miss, and as a use. */
    public @Nullable Entry read(Key key) {
        return used(key, inspect(key));
    }

    /** As {@link #read}, but it is no use of the key. */
    public @Nullable Entry inspect(Key key) {
        Shard shard = unit.shard(key);
        Entry entry = alive(shard, key);
        if (entry != null) {
            shard.hits++;
        } else {
            shard.misses++;
            unit.observers.missed(index, key);
        }
        return entry;
    }

    /** Looks a key up on the way to changing it. */
    public @Nullable Entry find(Key key) {
        return used(key, alive(unit.shard(key), key));
    }

    /** Collections for a client to {@link #read}. */
    public Lookup reading() {
        return reading;
    }

    /** Collections to change. */
    public Lookup changing() {
        return changing;
    }

    /** Empty collections, whose first element takes the place of whatever the key holds. */
    public Lookup overwriting() {
        return new Lookup(this, _ -> null);
    }

    /** Stores a copy of a string, in place of any other value. */
    public Entry put(Key key, Bytes value, long deadline) {
        if (unit.undoLog != null) {
            Table old = unit.shard(key).table(index);
            unit.undoLog.beforeWrite(
                    this, key, old, old != null && old.holdsString(key, value.length()));
        }
        Table table = tableToWrite(key);
        long before = table.heapBytes();
        int size = table.size();
        byte[] packed =
                unit.keyspace.files(value)
                        ? table.put(key, Packed.filed(key, value, deadline, unit.addressOf(value)))
                        : table.put(key, value, deadline);
        return written(key, table, packed, table.heapBytes() - before, table.size() > size);
    }

    /**
     * Stores another key's value and deadline. A large collection's pages are shared, not copied.
     */
    public void putCopy(Key key, Entry original) {
        Type type = original.type();
        long deadline = original.deadline();
        if (type == Type.STRING) {
            put(key, original.value(), deadline);
        } else if (original.body != null) {
            Paged copy = original.body.fork();
            write(key, table -> table.put(key, type, copy, deadline));
        } else {
            Pack pack = new Pack(Packed.value(original.packed));
            write(key, table -> table.put(key, Packed.small(key, type, pack, deadline)));
        }
    }

    /**
     * Gives the value and deadline of a key that has just been looked up to another, and removes
     * it.
     *
     * <p>It is not looked up again. That could log the expiry of more fields, or of the whole key,
     * ahead of the command that still found them.
     */
    public void move(Key from, Entry entry, Database target, Key to) {
        Paged body = entry.body;
        if (body == null) {
            target.putCopy(to, entry);
        } else {
            Table table = tableOf(unit.shard(from));
            table.releaseBody(from);
            Bodies.Holder old = table.bodies().of(entry.packed);
            Entry moved =
                    target.write(to, its -> its.put(to, entry.type(), body, entry.deadline()));
            target.tableOf(unit.shard(to)).bodies().of(moved.packed).loan = old.loan;
            old.loan = null;
        }
        remove(from, Removal.DELETED);
    }

    /**
     * Writes into a string at an offset, making the key and padding with zeros if need be.
     *
     * @return the string's new length
     */
    public int patch(Key key, int offset, Bytes patch) {
        if (unit.undoLog != null) {
            Table table = unit.shard(key).table(index);
            unit.undoLog.beforePatch(this, key, table, offset, offset + patch.length());
        }
        return store(key, table -> table.patch(key, offset, patch, unit.values)).length();
    }

    /** The bytes that a {@link #patch} which ends at {@code end} would allocate. */
    public long patchCost(Key key, int end) {
        Shard shard = unit.shard(key);
        return alive(shard, key) == null ? end : tableOf(shard).patchCost(key, end);
    }

    /** The bytes that {@link #setDeadline} would allocate, because someone needs the old entry. */
    public long editCost(Key key) {
        Table table = unit.shard(key).table(index);
        return table == null ? 0 : table.editCost(key);
    }

    /** Gives a key a deadline, or none. Returns false if there is no such key. */
    public boolean setDeadline(Key key, long deadline) {
        Shard shard = unit.shard(key);
        Entry entry = alive(shard, key);
        if (entry == null) {
            return false;
        } else if (unit.undoLog != null) {
            unit.undoLog.beforeSetDeadline(this, key, entry.deadline());
        }
        Table table = tableOf(shard);
        long before = table.heapBytes();
        table.setDeadline(key, deadline);
        changed(shard, key, table.heapBytes() - before);
        unit.edits++;
        unit.observers.deadlineChanged(index, key, deadline != Entry.NO_DEADLINE);
        return true;
    }

    /** Returns false if there is no such key. */
    public boolean delete(Key key) {
        return delete(key, Removal.DELETED);
    }

    /**
     * Deletes a key that was given a deadline in the past. Returns false if there is no such key.
     */
    public boolean expireNow(Key key) {
        boolean expired = delete(key, Removal.EXPIRED);
        unit.shard(key).expired += expired ? 1 : 0;
        return expired;
    }

    /** Deletes a key to make room. Returns false if there is no such key. */
    public boolean evict(Key key) {
        boolean evicted = delete(key, Removal.EVICTED);
        unit.shard(key).evicted += evicted ? 1 : 0;
        return evicted;
    }

    /** Adds a key to a watch. Returns false if it was there already. */
    public boolean watch(Key key, Watch watch) {
        Entry entry = alive(unit.shard(key), key);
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
        unit.observers.flushed();
        if (size() > 0) {
            unit.allShards()[0].flushes++;
            unit.observers.replaced(index);
        }
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(index);
            if (table != null) {
                if (unit.undoLog != null) {
                    unit.undoLog.beforeClear(this, table);
                }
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
        } else if (unit.undoLog != null) {
            unit.undoLog.beforeWholeDatabase(() -> swapWith(other));
        }
        for (Shard shard : unit.allShards()) {
            shard.swap(index, other);
        }
        unit.allShards()[0].changes++;
        unit.edits++;
        unit.observers.replaced(index);
        unit.observers.replaced(other);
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

    Edits edits() {
        return edits;
    }

    StreamEdits streamEdits() {
        return streamEdits;
    }

    Packing packing() {
        return unit.keyspace.packing;
    }

    Key hashed(Bytes name) {
        return unit.keyspace.key(name);
    }

    RandomGenerator dice(Key key) {
        return unit.shard(key).dice;
    }

    boolean isDue(byte[] packed) {
        return unit.isDue(packed);
    }

    /** Returns how many keys it removed. */
    int removeDueSample(Table table) {
        List<byte[]> due = new ArrayList<>();
        table.deadlines.sampleDue(unit.dueBefore(), due);
        due.forEach(packed -> expire(hashed(Packed.key(packed))));
        return due.size();
    }

    /** Looks a key up, once it or a sample of its fields has been removed if due. */
    @Nullable Entry alive(Shard shard, Key key) {
        Table table = shard.table(index);
        byte[] packed = table == null ? null : table.find(key);
        if (table == null || packed == null) {
            return null;
        } else if (unit.isDue(packed)) {
            if (unit.removesDueKeys(index)) {
                expire(key);
            }
            return null;
        }
        Paged body = table.bodyOf(packed);
        if (body instanceof Dictionary fields) {
            edits.expireFields(key, fields);
            if (fields.size() == 0) {
                return null;
            }
        }
        return new Entry(packed, body, unit.values);
    }

    /** Has a table store an entry for a key. */
    Entry write(Key key, Function<Table, byte[]> store) {
        saveForUndo(key);
        return store(key, store);
    }

    /** Comes before a key's entry is replaced or removed, or its large collection is changed. */
    void saveForUndo(Key key) {
        if (unit.undoLog != null) {
            unit.undoLog.beforeWrite(this, key, unit.shard(key).table(index), false);
        }
    }

    private Entry store(Key key, Function<Table, byte[]> store) {
        Table table = tableToWrite(key);
        long before = table.heapBytes();
        int size = table.size();
        byte[] packed = store.apply(table);
        return written(key, table, packed, table.heapBytes() - before, table.size() > size);
    }

    Entry written(Key key, Table table, byte[] packed, long grownBytes, boolean created) {
        Shard shard = unit.shard(key);
        changed(shard, key, grownBytes);
        unit.edits++;
        unit.noteUse(shard, packed, created);
        Entry entry = new Entry(packed, table.bodyOf(packed), unit.values);
        unit.observers.written(index, entry, created);
        return entry;
    }

    void emptied(Key key, Type type) {
        unit.edits++;
        unit.observers.drained(index, key, type);
        remove(key, Removal.EMPTIED);
    }

    void fieldsExpired(Key key, List<Bytes> fields, boolean wereTheLast) {
        changed(unit.shard(key), key, 0);
        unit.shard(key).expiredFields += fields.size();
        unit.listener.fieldsExpired(index, key, fields);
        unit.observers.fieldsExpired(index, key);
        if (wereTheLast) {
            remove(key, Removal.EMPTIED);
        }
    }

    private @Nullable Entry used(Key key, @Nullable Entry entry) {
        if (entry != null) {
            unit.noteUse(unit.shard(key), entry.packed, false);
        }
        return entry;
    }

    private boolean delete(Key key, Removal why) {
        if (alive(unit.shard(key), key) == null) {
            return false;
        }
        remove(key, why);
        unit.edits++;
        return true;
    }

    /** The table for a key that is about to be written, after any due entry has left it. */
    private Table tableToWrite(Key key) {
        Shard shard = unit.shard(key);
        Table table = shard.table(index);
        if (table != null && table.deadlines.count() > 0 && alive(shard, key) == null) {
            table = shard.table(index);
        }
        if (table == null) {
            table = shard.newTable(index, unit.keyspace.valuesOnDisk());
            unit.grownBytes += table.heapBytes();
        }
        return table;
    }

    private void expire(Key key) {
        unit.shard(key).expired++;
        unit.listener.expired(index, key);
        remove(key, Removal.EXPIRED);
    }

    private void remove(Key key, Removal why) {
        saveForUndo(key);
        Shard shard = unit.shard(key);
        Table table = tableOf(shard);
        long before = table.heapBytes();
        table.remove(key);
        changed(shard, key, table.heapBytes() - before);
        if (table.size() == 0) {
            drop(shard, table);
        }
        unit.observers.removed(index, key, why);
    }

    private void drop(Shard shard, Table table) {
        unit.grownBytes -= table.heapBytes();
        shard.dropTable(index);
        table.discard();
    }

    private void changed(Shard shard, Key key, long grownBytes) {
        unit.grownBytes += grownBytes;
        shard.changes++;
        shard.touch(index, key);
    }

    private Table tableOf(Shard shard) {
        return Objects.requireNonNull(shard.table(index));
    }

    private long sum(ToLongFunction<Table> measure) {
        long sum = 0;
        for (Shard shard : unit.allShards()) {
            Table table = shard.table(index);
            sum += table == null ? 0 : measure.applyAsLong(table);
        }
        return sum;
    }
}
