package dev.olivine.storage;

import static dev.olivine.storage.Location.NO_ADDRESS;

import org.jspecify.annotations.Nullable;

import java.util.function.LongPredicate;

/**
 * Moves values out of memory and back, for a {@link Unit}. No key's value or deadline changes, so
 * snapshots, watches and observers hear nothing of it.
 */
public final class Residence {
    /** The disk, as far as dropping values depends on it. */
    public interface Backing {
        /** Whether a value that was given this location can be read back yet, and so is dropped. */
        boolean holds(Location location);

        /** Has a value written that is not on disk, and {@link Entry#locate}d. */
        void write(int database, Entry entry);
    }

    private final Unit unit;

    Residence(Unit unit) {
        this.unit = unit;
    }

    /**
     * Notes that a key's value is about to be read.
     *
     * @return where it is, if the key is alive and the value is not in memory
     */
    public @Nullable Location use(int database, Key key) {
        Table table = unit.shard(key).table(database);
        if (table == null) {
            return null;
        }
        Segment segment = table.segmentOf(key);
        int slot = segment.find(key);
        if (slot < 0 || unit.isDue(segment.entry(slot))) {
            return null;
        } else if (Packed.isCold(segment.entry(slot))) {
            return Packed.location(segment.entry(slot));
        }
        segment.setUsed(slot);
        return null;
    }

    /**
     * Offers the value that was read from the location which {@link #use} has just returned.
     *
     * <p>Unless there is room, it comes back into memory only at its second reading between two
     * moves of the sweep. So a scan, or reads spread over far more than fits, push out no hot
     * value.
     */
    public void offer(int database, Key key, Bytes value, boolean hasRoom) {
        Table table = unit.shard(key).table(database);
        if (table == null || table.sweep == null) {
            return;
        }
        Segment segment = table.segmentOf(key);
        int slot = segment.find(key);
        byte[] cold = segment.entry(slot);
        if (hasRoom || Packed.turnOfLastRead(cold) == table.sweep.turn()) {
            exchange(table, segment, slot, Packed.warmed(cold, value));
            segment.setUsed(slot);
        } else {
            Packed.setTurnOfLastRead(cold, table.sweep.turn());
        }
    }

    /**
     * Drops about this many bytes of unused values from each table of a locked shard.
     *
     * @param evenUsed whether to drop values that are in use too
     * @return whether the shard had any value in memory that could be dropped, now or later
     */
    public boolean cool(int shardIndex, long wantedBytes, boolean evenUsed, Backing backing) {
        Shard shard = unit.shard(shardIndex);
        boolean hadWarm = false;
        for (int index = 0; index < unit.keyspace.databases(); index++) {
            int database = index;
            Table table = shard.table(database);
            if (table != null && table.sweep != null && table.sweep.hasWarm()) {
                hadWarm = true;
                table.sweep.advance(
                        table,
                        wantedBytes,
                        evenUsed,
                        (segment, slot) -> cool(database, table, segment, slot, backing));
            }
        }
        return hadWarm;
    }

    /**
     * Drops the value of the key with a hash, unless it has been used.
     *
     * @return false if the disk does not hold it yet
     */
    public boolean coolFresh(int database, long hash, Backing backing) {
        Table table = unit.shard(Key.shard(hash)).table(database);
        if (table == null) {
            return true;
        }
        Segment segment = table.directory.at(Key.position(hash));
        int slot = segment.firstAt(Key.position(hash));
        return slot < 0
                || !segment.isWarm(slot)
                || segment.isUsed(slot)
                || cool(database, table, segment, slot, backing) > 0;
    }

    /**
     * Gives a value that the latest snapshot holds its address in that snapshot's file.
     *
     * @param database the key's database at the cut. SWAPDB may have moved it since.
     * @param isFromBeforeCut tells by its address whether the key still has that value
     */
    public void relocate(int database, Key key, long address, LongPredicate isFromBeforeCut) {
        Table table = unit.shard(key).tableAtCut(database);
        if (table == null) {
            return;
        }
        Segment segment = table.segmentOf(key);
        int slot = segment.find(key);
        long old = slot < 0 ? NO_ADDRESS : Packed.address(segment.entry(slot));
        if (old != NO_ADDRESS && isFromBeforeCut.test(old)) {
            // A view reads the address of a cold entry only, and keeps the old file open for it.
            byte[] packed = segment.entry(slot);
            Packed.setAddress(
                    Packed.isCold(packed) ? table.unshared(segment, slot) : packed, address);
        }
    }

    private long cool(int database, Table table, Segment segment, int slot, Backing backing) {
        byte[] packed = segment.entry(slot);
        if (Packed.address(packed) == NO_ADDRESS) {
            if (!Packed.isFiled(packed)) {
                byte[] filed =
                        Packed.filed(
                                Packed.key(packed),
                                Packed.value(packed),
                                Packed.deadline(packed),
                                NO_ADDRESS);
                exchange(table, segment, slot, filed);
            }
            backing.write(database, unit.entry(segment.entry(slot)));
        } else if (backing.holds(Packed.location(packed))) {
            exchange(table, segment, slot, Packed.cooled(packed));
        } else {
            return 0;
        }
        return Packed.valueLength(packed);
    }

    private void exchange(Table table, Segment segment, int slot, byte[] packed) {
        unit.grownBytes += Packed.heapBytes(packed) - Packed.heapBytes(segment.entry(slot));
        unit.publishSize(); // Whoever makes room goes on until the count shows it.
        table.exchange(segment, slot, packed);
    }
}
