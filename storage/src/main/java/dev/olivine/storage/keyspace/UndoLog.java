package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.DatabaseKey;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The steps that take a unit's changes back. {@link Database} adds one before each change.
 *
 * <p>It is kept for every transaction of a primary's and almost never used, so recording is cheap
 * and undoing may be slow. A replaced entry is copied, a flushed table is only held on to, and of a
 * patched string only the overwritten bytes are copied. A change to a few elements of a large
 * collection is undone by its inverse. For any other the collection is forked, once.
 */
final class UndoLog {
    private final List<Runnable> steps = new ArrayList<>();

    /** The keys that some step restores whole, so that their later changes need no step. */
    private final Set<DatabaseKey> saved = new HashSet<>();

    /** Must be called before a change that may leave nothing of a key as it was. */
    void beforeWrite(Database db, Key name, @Nullable KeyTable table) {
        Key key = name.copy();
        if (!saved.add(new DatabaseKey(db.index(), key))) {
            return;
        }
        int address = table == null ? NULL : table.find(key);
        if (table == null || address == NULL) {
            steps.add(() -> db.delete(key));
        } else {
            steps.add(restoring(db, key, table, table.databaseAtSnapshot, table.entry(address)));
        }
    }

    /** Must be called before a string is written to, from one offset up to another. */
    void beforePatch(Database db, Key name, @Nullable KeyTable table, int from, int to) {
        int address = table == null ? NULL : table.find(name);
        if (table == null || address == NULL || table.entry(address).isDiskBacked()) {
            beforeWrite(db, name, table);
            return;
        } else if (isSaved(db, name)) {
            return;
        }
        Key key = name.copy();
        Entry entry = table.show(address, ValueSupplier.NONE);
        int length = entry.length();
        int start = Math.min(from, length);
        Bytes old = Bytes.of(entry.range(start, Math.min(to, length)).toArray());
        steps.add(
                () -> {
                    db.patch(key, start, old);
                    Entry grown = db.find(key);
                    if (grown != null && grown.length() > length) {
                        db.put(key, grown.range(0, length), grown.deadline());
                    }
                });
    }

    void beforeSetDeadline(Database db, Key name, long oldDeadline) {
        if (!isSaved(db, name)) {
            Key key = name.copy();
            steps.add(() -> db.setDeadline(key, oldDeadline));
        }
    }

    /** Must be called before a table is dropped with its keys in it. */
    void beforeClear(Database db, KeyTable table) {
        // A snapshot or an ordered snapshot may go on reading the table, so it cannot simply be put
        // back.
        int databaseAtSnapshot = table.databaseAtSnapshot;
        TableSegment.Visitor restore =
                (segment, slot) -> {
                    PackedEntry entry = table.entry(segment, slot);
                    restoring(db, db.hashed(entry.key()), table, databaseAtSnapshot, entry).run();
                };
        beforeWholeDatabase(
                () -> {
                    for (int at = 0; at < Key.END_POSITION; ) {
                        at = table.visit(at, Integer.MAX_VALUE, restore);
                    }
                });
    }

    /** Records the step that undoes a change to more than one key. */
    void beforeWholeDatabase(Runnable step) {
        saved.clear(); // The same names now stand for other keys.
        steps.add(step);
    }

    /**
     * Returns whether an earlier step restores a key whole. If so, no other step may be added for
     * it.
     */
    boolean isSaved(Database db, Key key) {
        return saved.contains(new DatabaseKey(db.index(), key));
    }

    void add(Runnable step) {
        steps.add(step);
    }

    void undo() {
        steps.reversed().forEach(Runnable::run);
    }

    private static Runnable restoring(
            Database db, Key key, KeyTable table, int databaseAtSnapshot, PackedEntry entry) {
        LargeValue body = table.bodyOf(entry);
        if (body == null) {
            // A disk-backed entry is never edited, so it can stay where it is. It may be handed to
            // a snapshot, though.
            PackedEntry old = entry.isDiskBacked() ? entry.outlastingFree() : entry.copy();
            return () -> {
                // It may come back in a new table, where a rewrite would not look for it.
                var _ = db.tiering().noteMove(databaseAtSnapshot, key, key, old.diskAddress());
                db.keys.write(key, its -> its.put(key, old.copy()));
            };
        }
        LargeValue fork = body.fork();
        ValueType type = entry.type();
        long deadline = entry.deadline();
        return () -> db.keys.write(key, its -> its.put(key, type, fork, deadline));
    }
}
