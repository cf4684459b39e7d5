package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.change.ChangeObserver.Removal;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.CollectionViews;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeValue;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.ToLongFunction;

/**
 * One database as a {@link LockedKeyspace} sees it.
 *
 * <p>Expiry on access, snapshot capture, memory accounting, key order, WATCH and observers all
 * happen in the {@link KeyGateway} below these methods, so a command cannot forget one. A method
 * that takes a key needs that key's shard locked; the others need every shard.
 */
public final class Database {
    final KeyGateway keys;
    private final LockedKeyspace locked;
    private final int index;
    private final CollectionEdits edits;
    private final StringEdits strings;

    private final CollectionLookup reading;
    private final CollectionLookup changing;

    Database(LockedKeyspace locked, int index) {
        this.locked = locked;
        this.index = index;
        this.strings = new StringEdits(locked);
        this.edits = new CollectionEdits(locked, this);
        this.keys = new KeyGateway(locked, this);
        this.reading = new CollectionLookup(this, CollectionLookup.Purpose.READ, locked.views);
        this.changing = new CollectionLookup(this, CollectionLookup.Purpose.CHANGE, locked.views);
    }

    public int index() {
        return index;
    }

    /** Returns whether a read command may remove what has expired, which then has to be logged. */
    public boolean readsMayWrite() {
        return locked.removesDueKeys(index) || locked.isReplaying();
    }

    /** Looks a key up for a client to read, which counts as a hit or a miss, and as a use. */
    public @Nullable Entry read(Key key) {
        return used(key, inspect(key));
    }

    /** Like {@link #read}, but does not count as a use for eviction. */
    public @Nullable Entry inspect(Key key) {
        Shard shard = locked.shard(key);
        Entry entry = keys.findLive(shard, key);
        if (entry != null) {
            shard.hits++;
        } else {
            shard.misses++;
            locked.observers.missed(index, key);
        }
        return entry;
    }

    /** Returns whether a key exists. This counts as neither a hit, a miss nor a use. */
    public boolean contains(Key key) {
        return peek(key) != null;
    }

    /** Looks a key up for the server's own use. This counts as neither a hit, a miss nor a use. */
    public @Nullable Entry peek(Key key) {
        return keys.findLive(locked.shard(key), key);
    }

    /** Looks a key up on the way to changing it. */
    public @Nullable Entry find(Key key) {
        return used(key, keys.findLive(locked.shard(key), key));
    }

    /** Returns the lookup for collections that a client will {@link #read}. */
    public CollectionLookup reading() {
        return reading;
    }

    /** Returns the lookup for collections that will be changed. */
    public CollectionLookup changing() {
        return changing;
    }

    /**
     * Returns a lookup of empty collections, whose first element replaces whatever the key holds.
     */
    public CollectionLookup overwriting() {
        // A load fills a collection across units, so these views are never taken back.
        return new CollectionLookup(
                this, CollectionLookup.Purpose.OVERWRITE, new CollectionViews());
    }

    /** Stores a copy of a string, in place of any other value. */
    public void put(Key key, Bytes value, long deadline) {
        keys.saveForUndo(key);
        KeyTable table = keys.tableToWrite(key);
        int size = table.size();
        int address = strings.put(table, key, value, deadline);
        keys.written(key, table, address, table.size() > size);
    }

    /** Returns the entry of a key that has just been stored, even if it is due already. */
    public Entry stored(Key key) {
        KeyTable table = keys.tableOf(locked.shard(key));
        return table.show(table.find(key), locked.values);
    }

    /** Stores a module value that was read from a snapshot, in place of any other value. */
    public void put(Key key, ModuleBody<?> body, long deadline) {
        keys.write(key, table -> table.put(key, ValueType.MODULE, body, deadline));
    }

    /** Stores another key's value and deadline. A large value's pages are shared, not copied. */
    public void putCopy(Key key, Entry original) {
        ValueType type = original.type();
        long deadline = original.deadline();
        if (original.body != null) {
            LargeValue copy = original.body.fork();
            keys.write(key, table -> table.put(key, type, copy, deadline));
        } else {
            put(
                    key,
                    type,
                    original.isString() ? original.value() : original.packed().value(),
                    deadline);
        }
    }

    /** Stores a copy of a string, or of a compact collection's stored form. */
    public void put(Key key, ValueType type, Bytes value, long deadline) {
        if (type == ValueType.STRING) {
            put(key, value, deadline);
        } else {
            keys.write(key, table -> table.put(key, type, value, value.length(), deadline));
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
        LargeValue body = entry.body;
        // A listener may read the value, and that must not fail once a key has changed.
        if (entry.packed().diskAddress() != ValueLocation.NO_ADDRESS && !hasListeners()) {
            PackedEntry renamed =
                    locked.tiering()
                            .renamed(keys.tableOf(locked.shard(from)), from, entry.packed(), to);
            target.keys.write(to, table -> table.put(to, renamed));
        } else if (body == null || (entry.isString() && locked.keyspace.hasOrderedSnapshots())) {
            // An ordered snapshot may be reading a large string, which must then stay as it is.
            target.putCopy(to, entry);
        } else {
            KeyTable table = keys.tableOf(locked.shard(from));
            table.beforeBodyChange(from);
            LargeValueTable.Holder old = table.largeValues().of(entry.packed());
            Entry moved =
                    target.keys.write(to, its -> its.put(to, entry.type(), body, entry.deadline()));
            target.keys.tableOf(locked.shard(to)).largeValues().of(moved.packed()).charge =
                    old.charge;
            old.charge = null;
            old.isMoved = true;
        }
        keys.remove(from, Removal.DELETED);
    }

    /** Returns whether any {@code ChangeListener} hears of this unit's changes. */
    public boolean hasListeners() {
        return locked.observers.hasCollectors();
    }

    /** Returns how much of a value {@link #move} would copy. */
    public long moveCost(Entry entry) {
        return entry.body != null || (!hasListeners() && locked.tiering().movesCold(entry.packed()))
                ? 0
                : entry.heapBytes();
    }

    /**
     * Writes into a string at an offset, making the key and padding with zeros if need be.
     *
     * @return the new entry
     */
    public Entry patch(Key key, int offset, Bytes patch) {
        if (locked.undoLog != null) {
            KeyTable table = locked.shard(key).table(index);
            locked.undoLog.beforePatch(this, key, table, offset, offset + patch.length());
        }
        return keys.store(key, table -> strings.patch(table, key, offset, patch));
    }

    /** Bytes to write into a string at an offset. */
    public record Patch(int offset, Bytes bytes) {}

    /** Writes one or more patches as a single change, so that no observer sees only some. */
    public void patch(Key key, List<Patch> patches) {
        for (int i = 0; locked.undoLog != null && i < patches.size(); i++) {
            int from = patches.get(i).offset();
            int to = from + patches.get(i).bytes().length();
            locked.undoLog.beforePatch(this, key, locked.shard(key).table(index), from, to);
        }
        keys.store(
                key,
                table -> {
                    int address = NULL;
                    for (Patch patch : patches) {
                        address = strings.patch(table, key, patch.offset(), patch.bytes());
                    }
                    return address;
                });
    }

    /**
     * Returns the bytes that a {@link #patch} which ends at {@code end} would allocate.
     *
     * @param old what a lookup of the key has just found
     */
    public long patchCost(Key key, @Nullable Entry old, int end) {
        return old == null
                ? end
                : strings.patchCost(keys.tableOf(locked.shard(key)), key, old, end);
    }

    /**
     * Returns the bytes that {@link #setDeadline} would allocate, because a snapshot needs the old
     * entry.
     */
    public long editCost(Key key) {
        KeyTable table = locked.shard(key).table(index);
        int copies = table == null ? 0 : table.copiesBeforeEdit(key);
        return table == null || copies == 0 ? 0 : copies * table.entry(table.find(key)).heapBytes();
    }

    /** Gives a key a deadline, or none. Returns false if there is no such key. */
    public boolean setDeadline(Key key, long deadline) {
        Shard shard = locked.shard(key);
        Entry entry = keys.findLive(shard, key);
        if (entry == null) {
            return false;
        } else if (locked.undoLog != null) {
            locked.undoLog.beforeSetDeadline(this, key, entry.deadline());
        }
        KeyTable table = keys.tableOf(shard);
        table.setDeadline(key, deadline);
        locked.memory.recount(table);
        keys.changed(shard, key);
        locked.noteEdit(shard, table, key);
        locked.edits++;
        locked.observers.deadlineChanged(index, key, deadline);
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
        locked.shard(key).expired += expired ? 1 : 0;
        return expired;
    }

    /** Deletes a key to free memory. Returns false if there is no such key. */
    public boolean evict(Key key) {
        boolean evicted = delete(key, Removal.EVICTED);
        locked.shard(key).evicted += evicted ? 1 : 0;
        return evicted;
    }

    /** Adds a key to a watch. Returns false if it was there already. */
    public boolean watch(Key key, WatchedKeys watch) {
        Entry entry = keys.findLive(locked.shard(key), key);
        DatabaseKey address = new DatabaseKey(index, key.copy());
        if (!watch.addresses.add(address)) {
            return false;
        }
        locked.shard(key).watch(address, watch);
        watch.shardSet |= key.shardSet();
        if (entry != null && entry.expires()) {
            watch.earliestDeadline = Math.min(watch.earliestDeadline, entry.deadline());
        }
        return true;
    }

    /** Removes every key, in a time that does not depend on their number. */
    public void clear() {
        locked.observers.flushed();
        locked.whole().dropAuxiliary(type -> type.goesWith(index));
        if (size() > 0) {
            locked.allShards()[0].flushes++;
            locked.observers.cleared(index);
        }
        for (Shard shard : locked.allShards()) {
            KeyTable table = shard.table(index);
            if (table != null) {
                if (locked.undoLog != null) {
                    locked.undoLog.beforeClear(this, table);
                }
                shard.touchAll(index, key -> table.find(key) != NULL);
                shard.changes += table.size();
                locked.edits += table.size();
                keys.drop(shard, table);
            }
        }
    }

    /** Exchanges the contents of this database and another. */
    public void swapWith(int other) {
        if (other == index) {
            return;
        } else if (locked.undoLog != null) {
            locked.undoLog.beforeWholeDatabase(() -> swapWith(other));
        }
        for (Shard shard : locked.allShards()) {
            shard.swap(index, other, locked::isDue);
        }
        locked.allShards()[0].changes++;
        locked.edits++;
        locked.observers.swapped(index, other);
    }

    /** Returns the number of keys, with those that are due but not yet removed. */
    public long size() {
        return sum(KeyTable::size);
    }

    /** Returns the number of keys that have a deadline. */
    public long expiring() {
        return sum(table -> table.deadlines.count());
    }

    /** Returns the mean time to live of the keys that have one, to within a second. */
    public long meanTtlMillis() {
        long expiring = expiring();
        double meanSeconds =
                sum(table -> table.deadlines.sumSeconds()) / (double) Math.max(expiring, 1);
        return Math.max((long) (meanSeconds * 1000) - locked.now(), 0);
    }

    public KeySearch search() {
        return new KeySearch(locked, index);
    }

    /** Returns the types that keys can hold besides Redis's own. */
    public ModuleTypes moduleTypes() {
        return locked.keyspace.moduleTypes();
    }

    /** Returns the most that one collection may hold. */
    public CollectionLimits collectionLimits() {
        return locked.loadsStoredData ? CollectionLimits.NONE : locked.keyspace.collectionLimits;
    }

    public CompactLimits compactLimits() {
        return locked.keyspace.compactLimits;
    }

    public AccessHistory accessHistory() {
        return new AccessHistory(locked);
    }

    /**
     * Returns whether this database is a {@linkplain #setMirror mirror}. Any locked shard will do.
     */
    public boolean isMirror() {
        return locked.isMirror(index);
    }

    /**
     * Sets whether this database is a mirror, which only repeats what another server decides. A
     * mirror's expired keys are hidden but stay, and none of its keys is evicted. Every WATCH on
     * the database fails.
     */
    public void setMirror(boolean mirrored) {
        for (Shard shard : locked.allShards()) {
            shard.touchAll(index, _ -> true);
        }
        locked.keyspace.mirrored[index] = mirrored;
    }

    ValueTiering tiering() {
        return locked.tiering();
    }

    CollectionEdits edits() {
        return edits;
    }

    public Key hashed(Bytes name) {
        return locked.keyspace.key(name);
    }

    private @Nullable Entry used(Key key, @Nullable Entry entry) {
        if (entry != null) {
            locked.noteUse(locked.shard(key), entry.packed(), false);
        }
        return entry;
    }

    private boolean delete(Key key, Removal why) {
        if (keys.findLive(locked.shard(key), key) == null) {
            return false;
        }
        keys.remove(key, why);
        locked.edits++;
        return true;
    }

    private long sum(ToLongFunction<KeyTable> measure) {
        long sum = 0;
        for (Shard shard : locked.allShards()) {
            KeyTable table = shard.table(index);
            sum += table == null ? 0 : measure.applyAsLong(table);
        }
        return sum;
    }
}
