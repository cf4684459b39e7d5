package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactHash;
import dev.olivine.storage.compact.CompactValue;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.CollectionStore;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeValue;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Applies the edits that collections report to one {@link Database}: it saves the old value for
 * snapshots and rollbacks, counts memory, and tells the observers.
 */
final class CollectionEdits implements CollectionStore {
    private final LockedKeyspace locked;
    private final Database db;

    // These describe the compact edit that has begun.
    private int editedAddress;
    private boolean editReplacesKey;
    private boolean editCreatesKey;

    CollectionEdits(LockedKeyspace locked, Database db) {
        this.locked = locked;
        this.db = db;
    }

    @Override
    public void beginCompactEdit(
            CompactValue value, Key key, ValueType type, int length, boolean existed) {
        db.keys.saveForUndo(key);
        editReplacesKey = !existed;
        if (existed) {
            KeyTable table = tableOf(key);
            editedAddress = table.resizeInPlace(key, value, length);
            if (editedAddress == NULL) {
                editedAddress = table.resize(key, length);
                show(value, table, editedAddress);
            }
        } else {
            KeyTable table = db.keys.tableToWrite(key);
            int size = table.size();
            editedAddress = table.put(key, type, Bytes.EMPTY, length, NO_DEADLINE);
            editCreatesKey = table.size() > size;
            show(value, table, editedAddress);
        }
    }

    @Override
    public void endCompactEdit(CompactValue value, Key key) {
        KeyTable table = tableOf(key);
        int address = editedAddress;
        if (!table.setLength(address, value.length())) {
            address = table.resize(key, value.length());
            show(value, table, address);
        }
        if (editReplacesKey) {
            db.keys.written(key, table, address, editCreatesKey);
        } else {
            table.noteFields(key, address);
            db.keys.edited(key, table);
        }
    }

    @Override
    public void removeEmptied(Key key, ValueType type) {
        db.keys.emptied(key, type);
    }

    @Override
    public int put(Key key, ValueType type, LargeValue body, boolean existed) {
        long deadline = deadlineOf(key, existed);
        return db.keys
                .write(key, table -> table.put(key, type, body, deadline))
                .packed()
                .bodyNumber();
    }

    @Override
    public void beginEdit(Key key) {
        db.keys.saveForUndo(key);
        tableOf(key).beforeBodyChange(key);
    }

    @Override
    public boolean beginSmallEdit(Key key) {
        tableOf(key).beforeBodyChange(key);
        return locked.undoLog != null && !locked.undoLog.isSaved(db, key);
    }

    @Override
    public void undoWith(Key name, ValueType type, Consumer<LargeValue> inverse) {
        Key key = name.copy();
        Runnable step =
                () -> {
                    beginEdit(key);
                    KeyTable table = tableOf(key);
                    LargeValueTable.Holder holder = table.holderAt(table.find(key));
                    inverse.accept(holder.body);
                    endEdit(key, type, holder.number);
                };
        Objects.requireNonNull(locked.undoLog).add(step);
    }

    @Override
    public void endEdit(Key key, ValueType type, int bodyNumber) {
        KeyTable table = tableOf(key);
        LargeValueTable values = table.largeValues();
        LargeValueTable.Holder holder = values.get(bodyNumber);
        values.update(holder);
        if (holder.body.size() == 0) {
            db.keys.emptied(key, type);
        } else {
            db.keys.edited(key, table);
        }
    }

    @Override
    public void endEditKeepingKey(Key key, boolean observed) {
        KeyTable table = tableOf(key);
        int address = table.find(key);
        update(table, address);
        if (observed) {
            db.keys.written(key, table, address, false);
        } else {
            locked.edits++;
            locked.shard(key).changes++;
            locked.noteEdit(locked.shard(key), table, key);
            locked.observers.metadataChanged(db.index(), table.show(address, locked.values));
        }
    }

    @Override
    public boolean forksBeforeEdit(Key key) {
        return tableOf(key).owesToCapture(key)
                || (locked.undoLog != null && !locked.undoLog.isSaved(db, key));
    }

    @Override
    public boolean isDue(long deadline) {
        return locked.isDue(deadline);
    }

    @Override
    public CompactLimits compactLimits() {
        return locked.keyspace.compactLimits;
    }

    @Override
    public CollectionLimits collectionLimits() {
        return db.collectionLimits();
    }

    @Override
    public KeyHasher hasher() {
        return locked.keyspace.hasher();
    }

    @Override
    public RandomGenerator random(Key key) {
        return locked.shard(key).random;
    }

    @Override
    public boolean expireField(Key key, LargeMemberTable fields, Bytes name) {
        if (!hasDueFields(fields)) {
            return false;
        }
        Key field = db.hashed(name);
        int address = fields.find(field);
        if (address == NULL || !locked.isDue(fields.entry(address))) {
            return false;
        }
        beginEdit(key);
        expire(key, fields, List.of(field.copy()));
        return true;
    }

    /** Removes one sample of a hash's due fields, or returns false if it can have none. */
    boolean expireFields(Key key, LargeMemberTable fields) {
        boolean mayHaveDue = hasDueFields(fields);
        if (mayHaveDue) {
            beginEdit(key);
            expire(key, fields, fields.sampleDue(locked.dueBefore()));
        }
        return mayHaveDue;
    }

    /** Removes every due field of a compact hash, or returns false if they are only hidden. */
    boolean expireFields(Key key, int address) {
        if (!locked.removesDueKeys(db.index())) {
            return false;
        }
        PackedEntry entry = tableOf(key).entry(address);
        CompactHash hash = new CompactHash();
        hash.open(Bytes.of(entry.value().toArray()));
        List<Bytes> names = hash.removeFieldsBefore(locked.dueBefore());
        if (hash.count() > 0) {
            db.keys.saveForUndo(key);
            KeyTable table = tableOf(key);
            Bytes kept = hash.bytes();
            table.noteFields(
                    key, table.put(key, ValueType.HASH, kept, kept.length(), entry.deadline()));
            locked.memory.recount(table);
        }
        db.keys.fieldsExpired(key, names, hash.count() == 0);
        return true;
    }

    @Override
    public void countExpiredField(Key key) {
        locked.shard(key).expiredFields++;
    }

    private boolean hasDueFields(LargeMemberTable fields) {
        return fields.deadlines.count() > 0
                && locked.removesDueKeys(db.index())
                && fields.deadlines.mayHaveDue(locked.dueBefore());
    }

    private void expire(Key key, LargeMemberTable fields, List<Key> names) {
        names.forEach(fields::remove);
        KeyTable table = tableOf(key);
        update(table, table.find(key));
        if (!names.isEmpty()) {
            db.keys.fieldsExpired(key, List.copyOf(names), fields.size() == 0);
        }
    }

    /** Counts a large value again, after it has changed. */
    private void update(KeyTable table, int address) {
        table.largeValues().update(table.holderAt(address));
        locked.memory.recount(table);
    }

    private static void show(CompactValue value, KeyTable table, int address) {
        PackedEntry entry = table.entry(address);
        value.moveTo(entry.array(), entry.valueOffset());
    }

    private long deadlineOf(Key key, boolean existed) {
        return existed && tableOf(key).deadlines.count() > 0
                ? tableOf(key).entry(tableOf(key).find(key)).deadline()
                : NO_DEADLINE;
    }

    private KeyTable tableOf(Key key) {
        return Objects.requireNonNull(locked.shard(key).table(db.index()));
    }
}
