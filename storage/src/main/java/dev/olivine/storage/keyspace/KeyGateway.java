package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.change.ChangeObserver.Removal;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeValue;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;

/**
 * The steps that every lookup and change in one {@link Database} goes through: expiry on access,
 * saving for a rollback, counting memory, failing watches and telling the observers.
 */
final class KeyGateway {
    private final LockedKeyspace locked;
    private final Database db;
    private final int index;

    KeyGateway(LockedKeyspace locked, Database db) {
        this.locked = locked;
        this.db = db;
        this.index = db.index();
    }

    /** Returns how many keys it removed. */
    int removeDueSample(KeyTable table) {
        List<Key> due = table.sampleDue(locked.dueBefore());
        // Some of them may be compact hashes of which only fields are due.
        due.forEach(key -> findLive(locked.shard(key), key));
        return due.size();
    }

    /** Looks a key up, after removing it, or a sample of its fields, if they have expired. */
    @Nullable Entry findLive(Shard shard, Key key) {
        KeyTable table = shard.table(index);
        int address = table == null ? NULL : table.find(key);
        if (table == null || address == NULL) {
            return null;
        }
        PackedEntry packed = table.entry(address);
        if (locked.isDue(packed.deadline())) {
            if (locked.removesDueKeys(index)) {
                expire(key);
            }
            return null;
        }
        LargeValue body = packed.hasBody() ? table.holderAt(address).body : null;
        if (body instanceof LargeMemberTable fields && db.edits().expireFields(key, fields)) {
            return fields.size() == 0 ? null : table.show(table.find(key), locked.values);
        } else if (locked.isDue(packed.fieldDeadline()) && db.edits().expireFields(key, address)) {
            return findLive(shard, key);
        }
        return new Entry(packed, body, locked.values);
    }

    /**
     * Stores the entry that a function puts into the key's table, with all the bookkeeping of a
     * write.
     */
    Entry write(Key key, ToIntFunction<KeyTable> store) {
        saveForUndo(key);
        return store(key, store);
    }

    /**
     * Must be called before a key's entry is replaced or removed, or its large value is changed.
     */
    void saveForUndo(Key key) {
        if (locked.undoLog != null) {
            locked.undoLog.beforeWrite(db, key, locked.shard(key).table(index));
        }
    }

    Entry store(Key key, ToIntFunction<KeyTable> store) {
        KeyTable table = tableToWrite(key);
        int size = table.size();
        int address = store.applyAsInt(table);
        written(key, table, address, table.size() > size);
        return table.show(address, locked.values);
    }

    void written(Key key, KeyTable table, int address, boolean created) {
        locked.memory.recount(table);
        Shard shard = locked.shard(key);
        changed(shard, key);
        locked.edits++;
        locked.noteWrite(shard, table.entry(address), created);
        table.noteFields(key, address);
        if (!locked.observers.isEmpty()) {
            locked.observers.written(index, table.show(address, locked.values), created);
        }
    }

    /** As {@link #written}, for a value that has been looked up, which counted as its use. */
    void edited(Key key, KeyTable table) {
        locked.memory.recount(table);
        Shard shard = locked.shard(key);
        changed(shard, key);
        locked.edits++;
        locked.noteEdit(shard, table, key);
        if (!locked.observers.isEmpty()) {
            locked.observers.written(index, db.stored(key), false);
        }
    }

    void emptied(Key key, ValueType type) {
        locked.edits++;
        locked.observers.lastElementRemoved(index, key, type);
        remove(key, Removal.EMPTIED);
    }

    void fieldsExpired(Key key, List<Bytes> fields, boolean wereTheLast) {
        changed(locked.shard(key), key);
        locked.shard(key).expiredFields += fields.size();
        locked.listener.fieldsExpired(index, key, fields);
        locked.observers.fieldsExpired(index, key, fields);
        if (wereTheLast) {
            remove(key, Removal.EMPTIED);
        }
    }

    /** Returns the table for a key that is about to be written, after any due entry has left it. */
    KeyTable tableToWrite(Key key) {
        Shard shard = locked.shard(key);
        KeyTable table = shard.table(index);
        if (table != null && mayHaveDue(table) && findLive(shard, key) == null) {
            table = shard.table(index);
        }
        if (table == null) {
            table = shard.newTable(index, locked.keyspace);
        }
        return table;
    }

    private boolean mayHaveDue(KeyTable table) {
        return table.deadlines.count() > 0 && locked.isDue(table.deadlines.earliest());
    }

    private void expire(Key key) {
        locked.shard(key).expired++;
        locked.listener.expired(index, key);
        remove(key, Removal.EXPIRED);
    }

    void remove(Key key, Removal why) {
        saveForUndo(key);
        Shard shard = locked.shard(key);
        KeyTable table = tableOf(shard);
        table.remove(key);
        locked.memory.recount(table);
        changed(shard, key);
        if (table.size() == 0) {
            drop(shard, table);
        }
        locked.observers.removed(index, key, why);
    }

    void drop(Shard shard, KeyTable table) {
        locked.memory.forget(table);
        shard.dropTable(index);
    }

    void changed(Shard shard, Key key) {
        shard.changes++;
        shard.touch(index, key);
    }

    KeyTable tableOf(Shard shard) {
        return Objects.requireNonNull(shard.table(index));
    }
}
