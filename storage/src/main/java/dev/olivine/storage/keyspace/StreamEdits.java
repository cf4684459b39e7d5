package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;

import java.util.Objects;

/**
 * The part of a {@link Database}'s gateway that ends a change to a stream. Unlike {@link
 * CollectionEdits} it never removes the key, and it knows changes that nobody hears of.
 */
public final class StreamEdits {
    private final LockedKeyspace locked;
    private final Database db;

    StreamEdits(LockedKeyspace locked, Database db) {
        this.locked = locked;
        this.db = db;
    }

    /**
     * Comes after a change that {@link CollectionEdits#begin} came before.
     *
     * @param observed false for bookkeeping, which is kept from WATCH and from observers
     */
    public void end(Key key, boolean observed) {
        Shard shard = locked.shard(key);
        KeyTable table = Objects.requireNonNull(shard.table(db.index()));
        byte[] packed = Objects.requireNonNull(table.find(key));
        long before = table.heapBytes();
        table.largeValues().update(table.largeValues().of(packed));
        long grown = table.heapBytes() - before;
        if (observed) {
            db.written(key, table, packed, grown, false);
        } else {
            locked.grownBytes += grown;
            locked.edits++;
            shard.changes++;
        }
    }
}
