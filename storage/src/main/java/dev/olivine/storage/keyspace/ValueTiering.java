package dev.olivine.storage.keyspace;

import static dev.olivine.storage.ValueLocation.NO_ADDRESS;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.table.ClockHand;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.function.LongPredicate;

/**
 * Moves values out of memory and back, for a {@link LockedKeyspace}. No key's value or deadline
 * changes, so snapshots, watches and observers hear nothing of it.
 */
public final class ValueTiering {
    /** What this class needs from the disk in order to drop values from memory. */
    public interface Backing {
        /**
         * Returns whether the value at this location can be read back yet, and so may be dropped.
         */
        boolean holds(ValueLocation location);

        /**
         * Writes a value that is not on disk yet, and gives its address to {@link Entry#locate}.
         */
        void write(int database, Entry entry);
    }

    /** The number of values that are only on disk, their total length, and their entries' heap. */
    public record ColdTotals(long values, long bytes, long heapBytes) {}

    private final LockedKeyspace locked;
    private byte @Nullable [] loading;
    private long loadingAddress;

    ValueTiering(LockedKeyspace locked) {
        this.locked = locked;
    }

    /**
     * Notes that a key's value is about to be read.
     *
     * @return where it is, if the key is alive and the value is not in memory
     */
    public @Nullable ValueLocation noteRead(int database, Key key) {
        KeyTable table = locked.shard(key).table(database);
        if (table == null) {
            return null;
        }
        TableSegment segment = table.segmentOf(key);
        int slot = table.slotOf(segment, key);
        if (slot < 0 || locked.isDue(table.entry(segment, slot))) {
            return null;
        } else if (table.entry(segment, slot).isCold()) {
            return table.entry(segment, slot).location();
        }
        segment.setUsed(slot);
        return null;
    }

    /**
     * Offers the value that was read from the location which {@link #noteRead} has just returned.
     *
     * <p>Unless memory is free, a value comes back only when it is read twice between two moves of
     * the {@link ClockHand}. So a scan, or reads spread over far more than fits, push out no hot
     * value.
     */
    public void offer(int database, Key key, Bytes value, boolean hasFreeMemory) {
        KeyTable table = locked.shard(key).table(database);
        if (table == null || table.clockHand == null) {
            return;
        }
        TableSegment segment = table.segmentOf(key);
        int slot = table.slotOf(segment, key);
        PackedEntry cold = table.entry(segment, slot);
        if (hasFreeMemory || cold.turnOfLastRead() == table.clockHand.turn()) {
            exchange(table, segment, slot, EntryLayout.withValue(cold, value));
            segment.setUsed(slot);
        } else {
            cold.setTurnOfLastRead(table.clockHand.turn());
        }
    }

    /**
     * Drops about this many bytes of unused values from each table of a locked shard.
     *
     * @param evenUsed whether to drop values that are in use too
     * @return whether the shard had any value in memory that could be dropped, now or later
     */
    public boolean offload(int shardIndex, long wantedBytes, boolean evenUsed, Backing backing) {
        Shard shard = locked.shard(shardIndex);
        boolean hadWarm = false;
        for (int index = 0; index < locked.keyspace.databases(); index++) {
            int database = index;
            KeyTable table = shard.table(database);
            if (table != null && table.clockHand != null && table.clockHand.hasWarm()) {
                hadWarm = true;
                table.clockHand.advance(
                        table.directory,
                        wantedBytes,
                        evenUsed,
                        (segment, slot) -> offload(database, table, segment, slot, backing));
            }
        }
        return hadWarm;
    }

    /**
     * Drops the value of the key with a hash, unless it has been used.
     *
     * @return false if the disk does not hold it yet
     */
    public boolean offloadIfUnused(int database, long hash, Backing backing) {
        KeyTable table = locked.shard(Key.shard(hash)).table(database);
        if (table == null) {
            return true;
        }
        TableSegment segment = table.directory.at(Key.position(hash));
        int slot = segment.firstAt(Key.position(hash));
        return slot < 0
                || !segment.isWarm(slot)
                || segment.isUsed(slot)
                || offload(database, table, segment, slot, backing) > 0;
    }

    /**
     * Gives a value that the latest snapshot holds its address in that snapshot's file.
     *
     * @param database the key's database when the snapshot began. SWAPDB may have moved it since.
     * @param isFromBeforeSnapshot tells by its address whether the key still has that value
     */
    public void relocate(int database, Key key, long address, LongPredicate isFromBeforeSnapshot) {
        KeyTable table = locked.shard(key).tableAtSnapshot(database);
        if (table == null) {
            return;
        }
        TableSegment segment = table.segmentOf(key);
        int slot = table.slotOf(segment, key);
        long old = slot < 0 ? NO_ADDRESS : table.entry(segment, slot).diskAddress();
        if (old != NO_ADDRESS && isFromBeforeSnapshot.test(old)) {
            // An ordered snapshot reads the address of a cold entry only, and keeps the old file
            // open for it.
            long before = table.heapBytes();
            boolean cold = table.entry(segment, slot).isCold();
            table.entry(cold ? table.unshared(key, segment, slot) : segment.address(slot))
                    .setDiskAddress(address);
            locked.memory.grownBytes += table.heapBytes() - before;
        }
    }

    /** Counts the values that are only on disk. Every shard must be locked. */
    public ColdTotals cold() {
        long values = 0;
        long bytes = 0;
        long heapBytes = 0;
        for (Shard shard : locked.allShards()) {
            for (int index = 0; index < locked.keyspace.databases(); index++) {
                KeyTable table = shard.table(index);
                if (table != null && table.clockHand != null) {
                    values += table.clockHand.cold();
                    bytes += table.clockHand.coldBytes();
                    heapBytes += table.clockHand.coldHeapBytes();
                }
            }
        }
        return new ColdTotals(values, bytes, heapBytes);
    }

    /**
     * Declares that an array was read from disk, with its first byte at an address. If values may
     * be on disk, a value that is stored from this array stays there and takes no memory.
     */
    public void loadFrom(byte[] array, long address) {
        locked.loadsStoredData = true;
        loading = array;
        loadingAddress = address;
    }

    /** Returns where a value already lies on disk, if it is part of the array being loaded. */
    @SuppressWarnings("ReferenceEquality")
    long addressOf(Bytes value) {
        return value.array() == loading ? loadingAddress + value.offset() : NO_ADDRESS;
    }

    private long offload(
            int database, KeyTable table, TableSegment segment, int slot, Backing backing) {
        PackedEntry packed = table.entry(segment, slot);
        int length = packed.valueLength();
        if (packed.diskAddress() == NO_ADDRESS) {
            if (!packed.isDiskBacked()) {
                PackedEntry diskBacked =
                        EntryLayout.diskBacked(
                                packed.key(), packed.value(), packed.deadline(), NO_ADDRESS);
                exchange(table, segment, slot, diskBacked);
            }
            backing.write(database, table.show(segment.address(slot), locked.values));
        } else if (backing.holds(packed.location())) {
            exchange(table, segment, slot, EntryLayout.withValue(packed, null));
        } else {
            return 0;
        }
        return length;
    }

    private void exchange(KeyTable table, TableSegment segment, int slot, PackedEntry packed) {
        long before = table.heapBytes();
        table.exchange(segment, slot, packed);
        locked.memory.grownBytes += table.heapBytes() - before;
        locked.memory().publish(); // The caller drops values until the count has fallen.
    }
}
