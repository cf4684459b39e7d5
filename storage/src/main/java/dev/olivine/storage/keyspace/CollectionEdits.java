package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.CollectionStore;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeValue;

import java.util.ArrayList;
import java.util.Arrays;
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
    private byte[] edited = {};
    private ValueType editedType = ValueType.LIST;
    private long editedDeadline;

    CollectionEdits(LockedKeyspace locked, Database db) {
        this.locked = locked;
        this.db = db;
    }

    @Override
    public Bytes beginCompactEdit(Key key, ValueType type, int length, boolean existed) {
        int margin = EntryLayout.marginFor(key);
        edited = new byte[margin + length];
        editedType = type;
        editedDeadline = deadlineOf(key, existed);
        if (existed) {
            Bytes old = EntryLayout.value(Objects.requireNonNull(tableOf(key).find(key)));
            old.slice(0, Math.min(length, old.length())).copyTo(edited, margin);
        }
        return new Bytes(edited, margin, length);
    }

    @Override
    public Bytes endCompactEdit(Key key, int length) {
        int end = EntryLayout.marginFor(key) + length;
        byte[] array = end == edited.length ? edited : Arrays.copyOf(edited, end);
        byte[] packed = EntryLayout.wrap(key, editedType, array, editedDeadline);
        db.write(key, table -> table.put(key, packed));
        return EntryLayout.value(packed);
    }

    @Override
    public void removeEmptied(Key key, ValueType type) {
        db.emptied(key, type);
    }

    @Override
    public void put(Key key, ValueType type, LargeValue body, boolean existed) {
        long deadline = deadlineOf(key, existed);
        db.write(key, table -> table.put(key, type, body, deadline));
    }

    @Override
    public void beginEdit(Key key) {
        db.saveForUndo(key);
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
                    inverse.accept(
                            table.largeValues().of(Objects.requireNonNull(table.find(key))).body);
                    endEdit(key, type);
                };
        Objects.requireNonNull(locked.undoLog).add(step);
    }

    @Override
    public void endEdit(Key key, ValueType type) {
        KeyTable table = tableOf(key);
        byte[] packed = Objects.requireNonNull(table.find(key));
        long grown = update(table, packed);
        if (table.largeValues().of(packed).body.size() == 0) {
            locked.memory.grownBytes += grown;
            db.emptied(key, type);
        } else {
            db.written(key, table, packed, grown, false);
        }
    }

    @Override
    public void endEditKeepingKey(Key key, boolean observed) {
        KeyTable table = tableOf(key);
        byte[] packed = Objects.requireNonNull(table.find(key));
        long grown = update(table, packed);
        if (observed) {
            db.written(key, table, packed, grown, false);
        } else {
            locked.memory.grownBytes += grown;
            locked.edits++;
            locked.shard(key).changes++;
            locked.observers.metadataChanged(
                    db.index(), new Entry(packed, table.bodyOf(packed), locked.values));
        }
    }

    @Override
    public boolean forksBeforeEdit(Key key) {
        return tableOf(key).owesToCapture(key)
                || (locked.undoLog != null && !locked.undoLog.isSaved(db, key));
    }

    @Override
    public boolean isDue(byte[] packed) {
        return locked.isDue(packed);
    }

    @Override
    public CompactLimits compactLimits() {
        return locked.keyspace.compactLimits;
    }

    @Override
    public Key hashed(Bytes name) {
        return db.hashed(name);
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
        byte[] field = fields.find(db.hashed(name));
        if (field == null || !locked.isDue(field)) {
            return false;
        }
        beginEdit(key);
        expire(key, fields, List.of(field));
        return true;
    }

    /** Removes one sample of a hash's due fields, if it has any. */
    void expireFields(Key key, LargeMemberTable fields) {
        if (hasDueFields(fields)) {
            List<byte[]> due = new ArrayList<>();
            beginEdit(key);
            fields.deadlines.sampleDue(locked.dueBefore(), due);
            expire(key, fields, due);
        }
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

    private void expire(Key key, LargeMemberTable fields, List<byte[]> due) {
        List<Bytes> names = due.stream().map(EntryLayout::key).toList();
        names.forEach(name -> fields.remove(db.hashed(name)));
        KeyTable table = tableOf(key);
        locked.memory.grownBytes += update(table, Objects.requireNonNull(table.find(key)));
        if (!names.isEmpty()) {
            db.fieldsExpired(key, names, fields.size() == 0);
        }
    }

    /** Returns by how much the table grew. */
    private static long update(KeyTable table, byte[] packed) {
        long before = table.heapBytes();
        table.largeValues().update(table.largeValues().of(packed));
        return table.heapBytes() - before;
    }

    private long deadlineOf(Key key, boolean existed) {
        return existed && tableOf(key).deadlines.count() > 0
                ? EntryLayout.deadline(Objects.requireNonNull(tableOf(key).find(key)))
                : NO_DEADLINE;
    }

    private KeyTable tableOf(Key key) {
        return Objects.requireNonNull(locked.shard(key).table(db.index()));
    }
}
