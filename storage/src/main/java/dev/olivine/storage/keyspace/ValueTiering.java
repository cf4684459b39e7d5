package dev.olivine.storage.keyspace;

import static dev.olivine.storage.ValueLocation.NO_ADDRESS;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.table.ClockHand;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.MovedValues;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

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
     * Begins to point the values at the base that a snapshot of this instant will become. Every
     * shard must be locked.
     *
     * @param predatesSnapshot tells by its address whether a value can be in that base
     */
    public void beginRelocation(LongPredicate predatesSnapshot) {
        endRelocation();
        locked.keyspace.movedValues =
                new MovedValues(predatesSnapshot, locked.keyspace.pinnedBytes);
        for (Shard shard : locked.allShards()) {
            shard.noteDatabasesAtSnapshot();
        }
    }

    /**
     * Gives a value its address in the base.
     *
     * @param database the key's database at the snapshot. SWAPDB may have moved it since.
     */
    public void relocate(int database, Key key, long address) {
        MovedValues moved = movedValues();
        moved.relocate(database, key, address);
        readdress(
                locked.shard(key).tableAtSnapshot(database),
                key,
                old -> moved.hasStayed(old) ? address : old);
    }

    /** Returns the keys that need {@link #relocateMoved}, once the whole base has been read. */
    public List<Key> movedKeys() {
        return movedValues().holders();
    }

    /** Gives the values that have come to a key from another their addresses in the base. */
    public void relocateMoved(Key key) {
        for (int database = 0; database < locked.keyspace.databases(); database++) {
            readdress(locked.shard(key).table(database), key, movedValues()::current);
        }
    }

    /** Ends a relocation, if one has begun. Every shard must be locked. */
    public void endRelocation() {
        if (locked.keyspace.movedValues != null) {
            locked.keyspace.movedValues.release();
            locked.keyspace.movedValues = null;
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

    /**
     * Returns whether a value that changes its key stays on disk, or leaves memory rather than be
     * copied.
     */
    boolean movesCold(PackedEntry entry) {
        return entry.isCold()
                || (entry.diskAddress() != NO_ADDRESS
                        && entry.valueLength() >= LargeString.MIN_BYTES
                        && locked.values.holds(entry.location()));
    }

    /** Returns the entry that gives a value's address to another key, and so needs no read. */
    PackedEntry renamed(KeyTable source, Key from, PackedEntry entry, Key to) {
        PackedEntry renamed = EntryLayout.withKey(entry, to, movesCold(entry));
        renamed.setDiskAddress(noteMove(source.databaseAtSnapshot, from, to, entry.diskAddress()));
        return renamed;
    }

    /**
     * Tells a running relocation that an address has left its table or its key. Returns the one to
     * use.
     */
    long noteMove(int databaseAtSnapshot, Key from, Key to, long address) {
        MovedValues moved = locked.keyspace.movedValues;
        return moved == null || address == NO_ADDRESS
                ? address
                : moved.move(databaseAtSnapshot, from, to, address);
    }

    private MovedValues movedValues() {
        return Objects.requireNonNull(locked.keyspace.movedValues, "no relocation has begun");
    }

    private void readdress(@Nullable KeyTable table, Key key, LongUnaryOperator change) {
        if (table == null) {
            return;
        }
        TableSegment segment = table.segmentOf(key);
        int slot = table.slotOf(segment, key);
        long old = slot < 0 ? NO_ADDRESS : table.entry(segment, slot).diskAddress();
        long address = old == NO_ADDRESS ? old : change.applyAsLong(old);
        if (address != old) {
            // An ordered snapshot reads the address of a cold entry only, and keeps the old file
            // open for it.
            boolean cold = table.entry(segment, slot).isCold();
            table.entry(cold ? table.unshared(key, segment, slot) : segment.address(slot))
                    .setDiskAddress(address);
            locked.memory.recount(table);
        }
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
        table.exchange(segment, slot, packed);
        locked.memory.recount(table);
        locked.memory().publish(); // The caller drops values until the count has fallen.
    }
}
