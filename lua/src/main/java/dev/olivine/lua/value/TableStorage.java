package dev.olivine.lua.value;

import static dev.olivine.lua.value.HashPart.ABSENT;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * Where a table keeps its entries, and how that grows: an array for the keys from 1 up, and a
 * {@link HashPart} for the rest. When a new key finds no free node, both are sized anew.
 */
abstract sealed class TableStorage extends HeapObject permits LuaTable {
    private static final int OVERHEAD_BYTES = 64;

    /** Counts a boxed number, so that storing one need not be charged. */
    private static final int SLOT_BYTES = 20;

    private static final int MAX_SLOTS = 1 << ArraySizing.MAX_BITS;
    private static final int MIN_GROWN_CAPACITY = 8;
    static final int HAS_HOLES = -1;
    private static final Object[] NO_SLOTS = {};
    private static final LuaString MODE = LuaString.of("__mode");

    final Meter meter;

    /** Has room to spare, so that a short list is not copied at 1, 2 and 4 items. */
    @Nullable Object[] array = NO_SLOTS;

    /** The keys up to this one belong in the array. */
    int slots;

    /** How many values the array has, if they all come before its first nil. */
    int filled;

    @Nullable HashPart hash;
    @Nullable LuaTable metatable;

    TableStorage(Meter meter, int items, int fields) {
        int nodes = HashPart.nodesFor(fields);
        meter.charge(OVERHEAD_BYTES + bytesOf(items, nodes));
        this.meter = meter;
        if (items > 0) {
            array = new Object[items];
            slots = items;
        }
        hash = nodes == 0 ? null : new HashPart(nodes);
    }

    /** Returns whether a number is a key of the array, which makes it its own position. */
    public final boolean isSlot(double key) {
        return isIndexUpTo(slots, key);
    }

    @Override
    protected long trace(Census census) {
        census.visit(metatable);
        WeakEntries weak = WeakEntries.of(metatable == null ? null : metatable.get(MODE));
        if (weak.trace(census, array, slots, hash)) {
            census.clearLater(this);
        }
        return OVERHEAD_BYTES + bytesOf(slots, hash == null ? 0 : hash.nodes());
    }

    /** Removes the entries that refer to what a census did not reach. */
    void dropGarbage(Census census) {
        for (int index = slots; index > 0; index--) {
            if (census.isGarbage(array[index - 1])) {
                setSlot(index, null);
            }
        }
        if (hash != null) {
            WeakEntries.dropGarbage(census, hash);
        }
    }

    final void setSlot(int index, @Nullable Object value) {
        if (value == null ? index <= filled : index > filled) {
            int next = value == null ? index - 1 : index;
            filled = filled != HAS_HOLES && Math.abs(next - filled) == 1 ? next : HAS_HOLES;
        }
        array[index - 1] = value;
    }

    /** Doubles a full list for its next item. {@link #rehash} would do the same, more slowly. */
    final boolean growsArray(int index) {
        if (hash != null || filled != slots || index != slots + 1) {
            return false;
        }
        int grown = HashPart.nodesFor(index);
        meter.charge(bytesOf(grown, 0));
        if (grown > array.length) {
            array = Arrays.copyOf(array, Math.max(grown, MIN_GROWN_CAPACITY));
        }
        slots = grown;
        return true;
    }

    final void setHashed(Object key, @Nullable Object value) {
        setNode(hash == null ? ABSENT : hash.find(key, meter), key, value);
    }

    /** Stores an entry, given the node that has its key, or {@code ABSENT}. */
    final void setNode(int node, Object key, @Nullable Object value) {
        HashPart part = hash;
        if (part != null && node != ABSENT) {
            part.setValue(node, value);
        } else if (part == null || !part.add(key, value, meter)) {
            rehash(key);
            place(key, value);
        }
    }

    /** Builds the new parts aside, so that a script that is stopped meanwhile loses no entry. */
    final void resize(int newSlots, int nodes) {
        meter.charge(bytesOf(newSlots == slots ? 0 : newSlots, nodes));
        @Nullable Object[] newArray = newSlots == slots ? array : Arrays.copyOf(array, newSlots);
        HashPart newHash = nodes == 0 ? null : new HashPart(nodes);
        for (int index = newSlots + 1; index <= slots; index++) {
            if (array[index - 1] != null) {
                meter.spend(1);
                addTo(newHash, (double) index, array[index - 1]);
            }
        }
        if (hash != null) {
            moveEntries(hash, newArray, newSlots, newHash);
        }
        filled = newSlots == slots ? filled : countFilled(newArray);
        array = newArray;
        slots = newSlots;
        hash = newHash;
    }

    /** Stores an entry that is not there, and for which there is room. */
    private void place(Object key, @Nullable Object value) {
        if (key instanceof Double number && isSlot(number)) {
            setSlot(number.intValue(), value);
        } else {
            addTo(hash, key, value);
        }
    }

    /** Goes from the last node to the first, which decides where colliding keys end up. */
    private void moveEntries(
            HashPart old, @Nullable Object[] newArray, int newSlots, @Nullable HashPart newHash) {
        for (int node = old.nodes() - 1; node >= 0; node--) {
            Object key = old.key(node);
            Object value = old.value(node);
            meter.spend(1);
            if (key instanceof Double number && value != null && isIndexUpTo(newSlots, number)) {
                newArray[number.intValue() - 1] = value;
            } else if (key != null && value != null) {
                addTo(newHash, key, value);
            }
        }
    }

    private void addTo(@Nullable HashPart part, Object key, @Nullable Object value) {
        if (part == null || !part.add(key, value, meter)) {
            throw new IllegalStateException("the table was sized without this key");
        }
    }

    private static boolean isIndexUpTo(int last, double key) {
        int index = (int) key;
        return index == key && index > 0 && index <= last;
    }

    private void rehash(Object newKey) {
        ArraySizing sizing = new ArraySizing();
        sizing.count(newKey);
        for (int index = 1; index <= slots; index++) {
            meter.spend(1);
            if (array[index - 1] != null) {
                sizing.countIndex(index);
            }
        }
        if (hash != null) {
            hash.countKeys(sizing, meter);
        }
        sizing.decide();
        resize(sizing.arraySlots(), HashPart.nodesFor(sizing.hashKeys()));
    }

    private static long bytesOf(int slots, int nodes) {
        if (slots > MAX_SLOTS || nodes > MAX_SLOTS) {
            throw LuaError.operation("table overflow");
        }
        return (long) SLOT_BYTES * slots + HashPart.bytesOf(nodes);
    }

    private static int countFilled(@Nullable Object[] array) {
        int count = 0;
        for (int slot = 0; slot < array.length; slot++) {
            if (array[slot] != null && slot != count++) {
                return HAS_HOLES;
            }
        }
        return count;
    }
}
