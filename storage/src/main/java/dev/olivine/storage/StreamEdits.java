package dev.olivine.storage;

import java.util.Objects;

/**
 * The part of a {@link Database}'s gateway that ends a change to a stream. Unlike {@link Edits} it
 * never removes the key, and it knows changes that nobody hears of.
 */
final class StreamEdits {
    private final Unit unit;
    private final Database db;

    StreamEdits(Unit unit, Database db) {
        this.unit = unit;
        this.db = db;
    }

    /**
     * Comes after a change that {@link Edits#begin} came before.
     *
     * @param observed false for bookkeeping, which is kept from WATCH and from observers
     */
    void end(Key key, boolean observed) {
        Shard shard = unit.shard(key);
        Table table = Objects.requireNonNull(shard.table(db.index()));
        byte[] packed = Objects.requireNonNull(table.find(key));
        long before = table.heapBytes();
        table.bodies().update(table.bodies().of(packed));
        long grown = table.heapBytes() - before;
        if (observed) {
            db.written(key, table, packed, grown, false);
        } else {
            unit.grownBytes += grown;
            unit.edits++;
            shard.changes++;
        }
    }
}
