package dev.olivine.lua.value;

import static dev.olivine.lua.value.HashPart.ABSENT;

import org.jspecify.annotations.Nullable;

/**
 * A table. No method here calls a metamethod. To go through the entries:
 *
 * <pre>{@code
 * for (int at = table.next(0); at != 0; at = table.next(at)) {
 *     use(table.keyAt(at), table.valueAt(at));
 * }
 * }</pre>
 */
public final class LuaTable extends TableStorage {
    private boolean readOnly;

    public LuaTable(Meter meter) {
        this(meter, 0, 0);
    }

    /** Makes a table with room for the keys from 1 to {@code items}, and so many others. */
    public LuaTable(Meter meter, int items, int fields) {
        super(meter, items, fields);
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

    /** Returns a field's value if it is where the lookup last found one, and otherwise null. */
    public @Nullable Object getWhereLast(FieldLookup field) {
        HashPart part = hash;
        return part == null ? null : field.valueWhereLast(part);
    }

    /** Returns the value of a key that {@link #isSlot}, and for any other null. */
    public @Nullable Object getInArray(double key) {
        return isSlot(key) ? array[(int) key - 1] : null;
    }

    /** Returns false only if the table has no such field. It looks at no key. */
    public boolean mayHave(LuaString name) {
        HashPart part = hash;
        return part != null && part.mayHave(name);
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

    /** Sets a key that {@link #isSlot}. */
    public void setInArray(int index, @Nullable Object value) {
        requireWritable();
        setSlot(index, value);
    }

    public void set(@Nullable Object key, @Nullable Object value) {
        if (key instanceof Double number && number == number.intValue()) {
            set(number.intValue(), value);
            return;
        }
        requireWritable();
        setHashed(requireKey(key), value);
    }

    public void setField(FieldLookup field, @Nullable Object value) {
        requireWritable();
        define(field, value);
    }

    /** Sets a field even if the table is read-only, which it stays. */
    public void define(LuaString name, @Nullable Object value) {
        setHashed(name, value);
    }

    /** Like {@link #define(LuaString, Object)}, for a field that is set again and again. */
    public void define(FieldLookup field, @Nullable Object value) {
        setNode(hash == null ? ABSENT : field.find(hash, meter), field.name(), value);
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

    private static @Nullable Object valueOf(HashPart part, int node) {
        return node == ABSENT ? null : part.value(node);
    }

    private @Nullable Object getHashed(double key) {
        HashPart part = hash;
        return part == null ? null : valueOf(part, part.find(key, meter));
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
