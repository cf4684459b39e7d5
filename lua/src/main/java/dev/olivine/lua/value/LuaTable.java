package dev.olivine.lua.value;

import static dev.olivine.lua.value.HashPart.ABSENT;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A table: an array for the keys from 1 up, and a {@link HashPart} for the rest. No method here
 * calls a metamethod. To go through the entries:
 *
 * <pre>{@code
 * for (int at = table.next(0); at != 0; at = table.next(at)) {
 *     use(table.keyAt(at), table.valueAt(at));
 * }
 * }</pre>
 */
public final class LuaTable extends HeapObject {
    private static final int OVERHEAD_BYTES = 64;

    /** Counts a boxed number, so that storing one need not be charged. */
    private static final int SLOT_BYTES = 20;

    private static final int MAX_SLOTS = 1 << ArraySizing.MAX_BITS;
    private static final int MIN_GROWN_CAPACITY = 8;
    private static final int HAS_HOLES = -1;
    private static final Object[] NO_SLOTS = {};
    private static final LuaString MODE = LuaString.of("__mode");

    private final Meter meter;

    /** Has room to spare, so that a short list is not copied at 1, 2 and 4 items. */
    private @Nullable Object[] array = NO_SLOTS;

    /** The keys up to this one belong in the array. */
    private int slots;

    /** How many values the array has, if they all come before its first nil. */
    private int filled;

    private @Nullable HashPart hash;
    private @Nullable LuaTable metatable;
    private boolean readOnly;

    public LuaTable(Meter meter) {
        this(meter, 0, 0);
    }

    /** Makes a table with room for the keys from 1 to {@code items}, and so many others. */
    public LuaTable(Meter meter, int items, int fields) {
        int nodes = HashPart.nodesFor(fields);
        meter.charge(OVERHEAD_BYTES + bytesOf(items, nodes));
        this.meter = meter;
        if (items > 0) {
            array = new Object[items];
            slots = items;
        }
        hash = nodes == 0 ? null : new HashPart(nodes);
    }

    public @Nullable Object get(int index) {
        return index > 0 && index <= slots ? array[index - 1] : getHashed(index);
    }

    public @Nullable Object get(double key) {
        int index = (int) key;
        return index == key ? get(index) : getHashed(key);
    }

    public @Nullable Object get(LuaString key) {
        HashPart part = hash;
        return part == null ? null : valueOf(part, part.find(key, meter));
    }

    public @Nullable Object getField(FieldLookup field) {
        HashPart part = hash;
        return part == null ? null : valueOf(part, field.find(part, meter));
    }

    public @Nullable Object get(@Nullable Object key) {
        if (key instanceof Double number) {
            return get(number.doubleValue());
        }
        HashPart part = hash;
        return part == null || key == null ? null : valueOf(part, part.find(key, meter));
    }

    public void set(int index, @Nullable Object value) {
        requireWritable();
        if ((index > 0 && index <= slots) || growsArray(index)) {
            setSlot(index, value);
        } else {
            setHashed((double) index, value);
        }
    }

    public void set(@Nullable Object key, @Nullable Object value) {
        if (key instanceof Double number && number == number.intValue()) {
            set(number.intValue(), value);
            return;
        }
        requireWritable();
        setHashed(requireKey(key), value);
    }

    /** Sets a field even if the table is read-only, which it stays. */
    public void define(LuaString name, @Nullable Object value) {
        setHashed(name, value);
    }

    /** Throws for nil and NaN, which no table can have as a key. */
    public static Object requireKey(@Nullable Object key) {
        if (key == null) {
            throw LuaError.operation("table index is nil");
        } else if (key instanceof Double number && number.isNaN()) {
            throw LuaError.operation("table index is NaN");
        }
        return key;
    }

    /** Makes the keys from 1 to {@code items} belong in the array, as a constructor's do. */
    public void reserveItems(int items) {
        if (items > slots) {
            resize(items, hash == null ? 0 : hash.nodes());
        }
    }

    /**
     * Returns the result of {@code #}. Of a table's several borders, it is the one Lua 5.1 finds.
     */
    public int length() {
        if (filled != HAS_HOLES && (filled < slots || hash == null)) {
            return filled;
        } else if (slots > 0 && array[slots - 1] == null) {
            return borderBetween(0, slots);
        }
        int present = slots;
        int absent = slots + 1;
        while (get(absent) != null) {
            if (absent > Integer.MAX_VALUE / 2) {
                return firstBorder();
            }
            present = absent;
            absent *= 2;
        }
        return borderBetween(present, absent);
    }

    /** Returns true only if the keys are just 1 to {@link #length}. It looks at none of them. */
    public boolean isPlainList() {
        return hash == null && filled != HAS_HOLES;
    }

    /** Returns the position of the first entry after a position, or 0 if there is none. */
    public int next(int position) {
        int end = filled == HAS_HOLES ? slots : filled;
        for (int slot = position; slot < end; slot++) {
            if (array[slot] != null) {
                return slot + 1;
            }
            meter.spend(1);
        }
        int node = hash == null ? ABSENT : hash.visitFrom(Math.max(0, position - slots), meter);
        return node == ABSENT ? 0 : slots + node + 1;
    }

    /** Returns the position of a key, which is 0 for nil. Throws if the table never had it. */
    public int positionOf(@Nullable Object key) {
        if (key == null) {
            return 0;
        } else if (key instanceof Double number && isSlot(number)) {
            return number.intValue();
        }
        int node = hash == null ? ABSENT : hash.findVisited(key, meter);
        if (node == ABSENT) {
            throw LuaError.operation("invalid key to 'next'");
        }
        return slots + node + 1;
    }

    /** Returns whether a number is a key of the array, which makes it its own position. */
    public boolean isSlot(double key) {
        int index = (int) key;
        return index == key && index > 0 && index <= slots;
    }

    public @Nullable Object keyAt(int position) {
        return position <= slots || hash == null
                ? Double.valueOf(position)
                : hash.key(position - slots - 1);
    }

    public @Nullable Object valueAt(int position) {
        return position <= slots || hash == null
                ? array[position - 1]
                : hash.value(position - slots - 1);
    }

    /** Returns false only if every key is an index of the array. */
    public boolean mayHaveFields() {
        return hash != null;
    }

    public @Nullable LuaTable metatable() {
        return metatable;
    }

    public void setMetatable(@Nullable LuaTable metatable) {
        requireWritable();
        this.metatable = metatable;
    }

    /** From now on, any change but {@link #define} is an error. */
    public void makeReadOnly() {
        readOnly = true;
    }

    public void requireWritable() {
        if (readOnly) {
            throw LuaError.operation("Attempt to modify a readonly table");
        }
    }

    @Override
    public LuaType type() {
        return LuaType.TABLE;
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

    @Nullable HashPart hashPart() {
        return hash;
    }

    void setHashPart(HashPart hash) {
        this.hash = hash;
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

    private static long bytesOf(int slots, int nodes) {
        if (slots > MAX_SLOTS || nodes > MAX_SLOTS) {
            throw LuaError.operation("table overflow");
        }
        return (long) SLOT_BYTES * slots + HashPart.bytesOf(nodes);
    }

    private static @Nullable Object valueOf(HashPart part, int node) {
        return node == ABSENT ? null : part.value(node);
    }

    private @Nullable Object getHashed(double key) {
        HashPart part = hash;
        return part == null ? null : valueOf(part, part.find(key, meter));
    }

    private void setSlot(int index, @Nullable Object value) {
        if (value == null ? index <= filled : index > filled) {
            int next = value == null ? index - 1 : index;
            filled = filled != HAS_HOLES && Math.abs(next - filled) == 1 ? next : HAS_HOLES;
        }
        array[index - 1] = value;
    }

    /** Doubles a full list for its next item. {@link #rehash} would do the same, more slowly. */
    private boolean growsArray(int index) {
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

    private void setHashed(Object key, @Nullable Object value) {
        HashPart part = hash;
        int node = part == null ? ABSENT : part.find(key, meter);
        if (part != null && node != ABSENT) {
            part.setValue(node, value);
        } else if (part == null || !part.add(key, value)) {
            rehash(key);
            place(key, value);
        }
    }

    /** Stores an entry that is not there, and for which there is room. */
    private void place(Object key, @Nullable Object value) {
        if (key instanceof Double number && isSlot(number)) {
            setSlot(number.intValue(), value);
        } else if (hash == null || !hash.add(key, value)) {
            throw new IllegalStateException("the table was sized without this key");
        }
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

    /** Builds the new parts aside, so that a script that is stopped meanwhile loses no entry. */
    private void resize(int newSlots, int nodes) {
        meter.charge(bytesOf(newSlots == slots ? 0 : newSlots, nodes));
        @Nullable Object[] newArray = newSlots == slots ? array : Arrays.copyOf(array, newSlots);
        HashPart newHash = nodes == 0 ? null : new HashPart(nodes);
        for (int index = newSlots + 1; index <= slots && newHash != null; index++) {
            if (array[index - 1] != null) {
                meter.spend(1);
                var unused = newHash.add((double) index, array[index - 1]);
            }
        }
        HashPart old = hash;
        for (int node = old == null ? ABSENT : old.nodes() - 1; old != null && node >= 0; node--) {
            Object key = old.key(node);
            Object value = old.value(node);
            meter.spend(1);
            if (key == null || value == null) {
                continue;
            } else if (key instanceof Double n && n == n.intValue() && n >= 1 && n <= newSlots) {
                newArray[n.intValue() - 1] = value;
            } else if (newHash != null) {
                var unused = newHash.add(key, value);
            }
        }
        filled = newSlots == slots ? filled : countFilled(newArray);
        array = newArray;
        slots = newSlots;
        hash = newHash;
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

    /** Bisects between an index that has a value, or is 0, and a higher one that has none. */
    private int borderBetween(int present, int absent) {
        int low = present;
        int high = absent;
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (get(middle) == null) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return low;
    }

    private int firstBorder() {
        int border = 0;
        while (get(border + 1) != null) {
            meter.spend(1);
            border++;
        }
        return border;
    }
}
