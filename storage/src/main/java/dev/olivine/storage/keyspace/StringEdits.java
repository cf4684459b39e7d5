package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.EntryLayout.NO_DEADLINE;
import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.ValuePlacement;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.SpareChunks;

import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Writes strings to a table in the form that suits them: inside the entry, as a {@link
 * LargeString}, or disk-backed. Methods that write return the entry's address.
 */
final class StringEdits {
    private final LockedKeyspace locked;
    private final ValuePlacement placement;
    private final SpareChunks spareChunks;

    StringEdits(LockedKeyspace locked) {
        this.locked = locked;
        this.placement = locked.keyspace.placement;
        this.spareChunks = locked.keyspace.spareChunks;
    }

    int put(KeyTable table, Key key, Bytes value, long deadline) {
        if (placement.backsOnDisk(value)) {
            long address = locked.tiering().addressOf(value);
            return table.put(key, EntryLayout.diskBacked(key, value, deadline, address));
        } else if (!isLarge(value.length())) {
            return table.put(key, ValueType.STRING, value, value.length(), deadline);
        }
        if (!isLargeString(table, table.find(key))) {
            return table.put(key, ValueType.STRING, new LargeString(value, spareChunks), deadline);
        }
        editLarge(table, key, string -> string.assign(value, spareChunks));
        return table.setDeadline(key, deadline);
    }

    /** Writes into a string at an offset, making the key and padding with zeros if need be. */
    int patch(KeyTable table, Key key, int offset, Bytes patch) {
        int found = table.find(key);
        if (isLargeString(table, found)) {
            return editLarge(table, key, string -> string.write(offset, patch));
        }
        Entry old = found == NULL ? null : table.show(found, locked.values);
        Bytes value = Entry.valueOrEmpty(old);
        long deadline = old == null ? NO_DEADLINE : old.deadline();
        int length = Math.max(value.length(), offset + patch.length());
        if (isLarge(length)) {
            LargeString string = new LargeString(value, spareChunks);
            string.write(offset, patch);
            return table.put(key, ValueType.STRING, string, deadline);
        }
        int address = table.put(key, ValueType.STRING, value, length, deadline);
        PackedEntry entry = table.entry(address);
        if (offset > value.length()) {
            int start = entry.valueOffset();
            Arrays.fill(entry.array(), start + value.length(), start + offset, (byte) 0);
        }
        entry.write(offset, patch);
        return address;
    }

    /** Returns about how much a {@link #patch} of a key that is here would allocate. */
    long patchCost(KeyTable table, Key key, Entry old, int end) {
        if (old.body instanceof LargeString string) {
            return string.writeCost(end)
                    + (long) table.copiesBeforeEdit(key) * LargeString.CHUNK_BYTES;
        }
        int length = Math.max(old.length(), end);
        if (length < LargeString.MIN_BYTES) {
            return 0;
        }
        int kind = EntryLayout.kindOf(ValueType.STRING);
        return old.packed().canBecome(kind, length, old.deadline())
                ? (long) table.copiesBeforeEdit(key) * length
                : length + length / 4L;
    }

    private boolean isLarge(int length) {
        return length >= LargeString.MIN_BYTES && placement.keepsChunks();
    }

    /** Changes a key's large string in place, once no snapshot needs it as it is. */
    private static int editLarge(KeyTable table, Key key, Consumer<LargeString> change) {
        table.beforeBodyChange(key);
        int address = table.find(key);
        LargeValueTable.Holder holder = table.holderAt(address);
        change.accept((LargeString) holder.body);
        table.largeValues().update(holder);
        return address;
    }

    private static boolean isLargeString(KeyTable table, int address) {
        return address != NULL && table.entry(address).hasBody() && table.entry(address).isString();
    }
}
