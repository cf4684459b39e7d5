package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.LargeMemberTable;
import dev.olivine.storage.value.LargeValue;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** The part of a {@link Database}'s gateway that changes to collections go through. */
public final class CollectionEdits {
    private final LockedKeyspace locked;
    private final Database db;

    CollectionEdits(LockedKeyspace locked, Database db) {
        this.locked = locked;
        this.db = db;
    }

    /**
     * Stores a small collection, whose pack has the {@link EntryLayout#marginFor} its key.
     *
     * @param existed false if it takes the place of whatever the key held, deadline and all
     */
    public void store(Key key, ValueType type, CompactCollection pack, boolean existed) {
        if (pack.count() == 0) {
            db.emptied(key, type);
        } else {
            long deadline = deadlineOf(key, existed);
            db.write(key, table -> table.put(key, EntryLayout.around(key, type, pack, deadline)));
        }
    }

    /** The same for a large one. */
    public void store(Key key, ValueType type, LargeValue body, boolean existed) {
        long deadline = deadlineOf(key, existed);
        db.write(key, table -> table.put(key, type, body, deadline));
    }

    /** Comes before a change to a large collection's body. */
    public void begin(Key key) {
        db.saveForUndo(key);
        tableOf(key).releaseBody(key);
    }

    /** See {@code CollectionValue.beginSmallEdit}. */
    public boolean beginSmall(Key key) {
        tableOf(key).releaseBody(key);
        return locked.undoLog != null && !locked.undoLog.isSaved(db, key);
    }

    public void undoWith(Key name, ValueType type, Consumer<LargeValue> inverse) {
        Key key = name.copy();
        Runnable step =
                () -> {
                    begin(key);
                    KeyTable table = tableOf(key);
                    inverse.accept(
                            table.largeValues().of(Objects.requireNonNull(table.find(key))).body);
                    end(key, type);
                };
        Objects.requireNonNull(locked.undoLog).add(step);
    }

    /** Comes after a change to a large collection's body. */
    public void end(Key key, ValueType type) {
        KeyTable table = tableOf(key);
        byte[] packed = Objects.requireNonNull(table.find(key));
        long grown = update(table, packed);
        if (table.largeValues().of(packed).body.size() == 0) {
            locked.grownBytes += grown;
            db.emptied(key, type);
        } else {
            db.written(key, table, packed, grown, false);
        }
    }

    /** Removes a field if it is due, and returns whether it did. */
    public boolean expireField(Key key, LargeMemberTable fields, Bytes name) {
        if (!hasDueFields(fields)) {
            return false;
        }
        byte[] field = fields.find(db.hashed(name));
        if (field == null || !locked.isDue(field)) {
            return false;
        }
        begin(key);
        expire(key, fields, List.of(field));
        return true;
    }

    /** Removes one sample of a hash's due fields, if it has any. */
    void expireFields(Key key, LargeMemberTable fields) {
        if (hasDueFields(fields)) {
            List<byte[]> due = new ArrayList<>();
            begin(key);
            fields.deadlines.sampleDue(locked.dueBefore(), due);
            expire(key, fields, due);
        }
    }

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
        locked.grownBytes += update(table, Objects.requireNonNull(table.find(key)));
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
