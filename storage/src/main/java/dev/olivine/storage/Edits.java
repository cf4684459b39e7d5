package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** The part of a {@link Database}'s gateway that changes to collections go through. */
final class Edits {
    private final Unit unit;
    private final Database db;

    Edits(Unit unit, Database db) {
        this.unit = unit;
        this.db = db;
    }

    /**
     * Stores a small collection, whose pack has the {@link Packed#marginFor} its key.
     *
     * @param existed false if it takes the place of whatever the key held, deadline and all
     */
    void store(Key key, Type type, Pack pack, boolean existed) {
        if (pack.count() == 0) {
            db.emptied(key, type);
        } else {
            long deadline = deadlineOf(key, existed);
            db.write(key, table -> table.put(key, Packed.around(key, type, pack, deadline)));
        }
    }

    /** The same for a large one. */
    void store(Key key, Type type, Paged body, boolean existed) {
        long deadline = deadlineOf(key, existed);
        db.write(key, table -> table.put(key, type, body, deadline));
    }

    /** Comes before a change to a large collection's body. */
    void begin(Key key) {
        db.saveForUndo(key);
        tableOf(key).releaseBody(key);
    }

    /** See {@link Aggregate#beginSmallEdit}. */
    boolean beginSmall(Key key) {
        tableOf(key).releaseBody(key);
        return unit.undoLog != null && !unit.undoLog.isSaved(db, key);
    }

    void undoWith(Key name, Type type, Consumer<Paged> inverse) {
        Key key = name.copy();
        Runnable step =
                () -> {
                    begin(key);
                    Table table = tableOf(key);
                    inverse.accept(table.bodies().of(Objects.requireNonNull(table.find(key))).body);
                    end(key, type);
                };
        Objects.requireNonNull(unit.undoLog).add(step);
    }

    /** Comes after a change to a large collection's body. */
    void end(Key key, Type type) {
        Table table = tableOf(key);
        byte[] packed = Objects.requireNonNull(table.find(key));
        long grown = update(table, packed);
        if (table.bodies().of(packed).body.size() == 0) {
            unit.grownBytes += grown;
            db.emptied(key, type);
        } else {
            db.written(key, table, packed, grown, false);
        }
    }

    /** Removes a field if it is due, and returns whether it did. */
    boolean expireField(Key key, Dictionary fields, Bytes name) {
        if (!hasDueFields(fields)) {
            return false;
        }
        byte[] field = fields.find(db.hashed(name));
        if (field == null || !unit.isDue(field)) {
            return false;
        }
        begin(key);
        expire(key, fields, List.of(field));
        return true;
    }

    /** Removes one sample of a hash's due fields, if it has any. */
    void expireFields(Key key, Dictionary fields) {
        if (hasDueFields(fields)) {
            List<byte[]> due = new ArrayList<>();
            begin(key);
            fields.deadlines.sampleDue(unit.dueBefore(), due);
            expire(key, fields, due);
        }
    }

    void countExpiredField(Key key) {
        unit.shard(key).expiredFields++;
    }

    private boolean hasDueFields(Dictionary fields) {
        return fields.deadlines.count() > 0
                && unit.removesDueKeys(db.index())
                && fields.deadlines.mayHaveDue(unit.dueBefore());
    }

    private void expire(Key key, Dictionary fields, List<byte[]> due) {
        List<Bytes> names = due.stream().map(Packed::key).toList();
        names.forEach(name -> fields.remove(db.hashed(name)));
        Table table = tableOf(key);
        unit.grownBytes += update(table, Objects.requireNonNull(table.find(key)));
        if (!names.isEmpty()) {
            db.fieldsExpired(key, names, fields.size() == 0);
        }
    }

    /** Returns by how much the table grew. */
    private static long update(Table table, byte[] packed) {
        long before = table.heapBytes();
        table.bodies().update(table.bodies().of(packed));
        return table.heapBytes() - before;
    }

    private long deadlineOf(Key key, boolean existed) {
        return existed && tableOf(key).deadlines.count() > 0
                ? Packed.deadline(Objects.requireNonNull(tableOf(key).find(key)))
                : NO_DEADLINE;
    }

    private Table tableOf(Key key) {
        return Objects.requireNonNull(unit.shard(key).table(db.index()));
    }
}
