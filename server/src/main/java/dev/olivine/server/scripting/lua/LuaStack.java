package dev.olivine.server.scripting.lua;

import static dev.olivine.server.scripting.lua.LuaCApi.MEMORY;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * The running function's stack, as in Lua's C API: index 1 is the bottom, and -1 the top. Tables
 * are read and written raw. Text is ISO-8859-1, so any bytes survive.
 *
 * <p>As in C, nothing checks that a table's index holds a table, or that a push has room: a
 * function may push 20 values, and more after {@link #reserve}.
 */
public sealed class LuaStack permits Lua {
    private static final int SCRATCH_BYTES = 16 * 1024;
    private static final int MAX_TEXT_BYTES = 1 << 20;
    private static final int SHALLOW_SLOTS = 32;
    private static final int SLOT_BYTES = 16;
    private static final int NODE_BYTES = 40;

    final LuaAllocator heap;
    private final long scratch;
    private final long lengthCell;

    /** The lua_State of the running coroutine. */
    long state;

    LuaStack(LuaAllocator heap, Arena arena) {
        this.heap = heap;
        this.scratch = arena.allocate(SCRATCH_BYTES).address();
        this.lengthCell = arena.allocate(Long.BYTES, Long.BYTES).address();
    }

    public final int top() {
        return LuaCApi.GET_TOP.call(state);
    }

    public final void setTop(int index) {
        LuaCApi.SET_TOP.call(state, index);
    }

    public final void pop(int count) {
        setTop(-count - 1);
    }

    /** Moves the top value down to an index. */
    public final void insert(int index) {
        LuaCApi.INSERT.call(state, index);
    }

    /** Pops the top value into an index. */
    public final void replace(int index) {
        LuaCApi.REPLACE.call(state, index);
    }

    /**
     * Makes room for more values. Returns false if the function would have over 8,000, or if the
     * thread's stack is nearly full. So a function that recurses must ask at every level.
     */
    public final boolean tryReserve(int values) {
        return (top() < SHALLOW_SLOTS || JavaStackCheck.isLeft())
                && LuaCApi.CHECK_STACK.call(state, values) != 0;
    }

    public final void reserve(int values) {
        if (!tryReserve(values)) {
            throw LuaError.of("stack overflow");
        }
    }

    /** Refuses a result of this size now, before Java builds it, if Lua could not hold it. */
    public final void requireMemory(long bytes) {
        heap.require(bytes);
    }

    public final LuaType type(int index) {
        return LuaType.of(LuaCApi.TYPE.call(state, index));
    }

    /** Whether it is nil or absent. */
    public final boolean isNil(int index) {
        return LuaCApi.TYPE.call(state, index) <= 0;
    }

    /** Whether it is a number, or a string that reads as one. */
    public final boolean isNumber(int index) {
        return LuaCApi.IS_NUMBER.call(state, index) != 0;
    }

    /** Whether it is a string or a number. */
    public final boolean isString(int index) {
        LuaType type = type(index);
        return type == LuaType.STRING || type == LuaType.NUMBER;
    }

    public final boolean toBoolean(int index) {
        return LuaCApi.TO_BOOLEAN.call(state, index) != 0;
    }

    /** Zero unless {@link #isNumber}. */
    public final double toNumber(int index) {
        return LuaCApi.TO_NUMBER.call(state, index);
    }

    /**
     * A string, or a number as tostring gives it. Anything else is empty. The value stays as it is.
     */
    public final byte[] toBytes(int index) {
        return toBytes(index, Integer.MAX_VALUE);
    }

    /** Like {@link #toBytes(int)}, but truncated to {@code maxBytes}. */
    public final byte[] toBytes(int index, int maxBytes) {
        LuaType type = type(index);
        if (type == LuaType.NUMBER) {
            pushValue(index);
            LuaCApi.TO_STRING.call(state, -1, 0);
            byte[] digits = toBytes(-1, maxBytes);
            pop(1);
            return digits;
        } else if (type != LuaType.STRING) {
            return new byte[0];
        }
        long address = LuaCApi.STRING.call(state, index, lengthCell);
        byte[] bytes =
                new byte[(int) Math.min(MEMORY.get(JAVA_LONG_UNALIGNED, lengthCell), maxBytes)];
        MemorySegment.copy(MEMORY, JAVA_BYTE, address, bytes, 0, bytes.length);
        return bytes;
    }

    /** Copies a value that is a string into an array. */
    public final void copyString(int index, byte[] target, int offset) {
        long address = LuaCApi.STRING.call(state, index, lengthCell);
        int length = (int) MEMORY.get(JAVA_LONG_UNALIGNED, lengthCell);
        MemorySegment.copy(MEMORY, JAVA_BYTE, address, target, offset, length);
    }

    /**
     * Returns a string as text, truncated at 1 MB because Lua may hold more than Java's heap can.
     */
    public final String toText(int index) {
        return new String(toBytes(index, MAX_TEXT_BYTES), ISO_8859_1);
    }

    /**
     * A string's own bytes, which last while it stays on the stack. A number is turned into a
     * string in place. The value must be one or the other.
     */
    public final MemorySegment view(int index) {
        long address = LuaCApi.TO_STRING.call(state, index, lengthCell);
        return MEMORY.asSlice(address, MEMORY.get(JAVA_LONG_UNALIGNED, lengthCell));
    }

    /** Returns the length of a value, which must be a table or a string. */
    public final int length(int index) {
        return (int) LuaCApi.LENGTH.call(state, index);
    }

    public final void pushNil() {
        LuaCApi.PUSH_NIL.call(state);
    }

    /** Pushes the light userdata NULL, which is cjson.null. */
    public final void pushNull() {
        LuaCApi.PUSH_POINTER.call(state, 0);
    }

    public final void pushBoolean(boolean value) {
        LuaCApi.PUSH_BOOLEAN.call(state, value ? 1 : 0);
    }

    public final void pushNumber(double value) {
        LuaCApi.PUSH_NUMBER.call(state, value);
    }

    public final void pushValue(int index) {
        LuaCApi.PUSH_VALUE.call(state, index);
    }

    public final void pushText(String text) {
        pushBytes(text.getBytes(ISO_8859_1));
    }

    public final void pushBytes(byte[] bytes) {
        pushBytes(bytes, 0, bytes.length);
    }

    public final void pushBytes(byte[] bytes, int offset, int length) {
        heap.require(length);
        pushPastLimit(bytes, offset, length);
    }

    /** Pushes a slice of a {@link #view}. */
    public final void pushBytes(MemorySegment view, long offset, long length) {
        heap.require(length);
        LuaCApi.PUSH_STRING.call(state, view.asSlice(offset, length).address(), length);
    }

    final void pushPastLimit(byte[] bytes, int offset, int length) {
        if (length <= SCRATCH_BYTES) {
            MemorySegment.copy(bytes, offset, MEMORY, JAVA_BYTE, scratch, length);
            LuaCApi.PUSH_STRING.call(state, scratch, length);
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocate(length);
            MemorySegment.copy(bytes, offset, copy, JAVA_BYTE, 0, length);
            LuaCApi.PUSH_STRING.call(state, copy.address(), length);
        }
    }

    /** Pushes a table with room for so many items and other fields. */
    public final void newTable(int items, int fields) {
        heap.require((long) SLOT_BYTES * items + 2L * NODE_BYTES * fields);
        LuaCApi.CREATE_TABLE.call(state, items, fields);
    }

    /** Replaces the key on top with its value. */
    public final void get(int table) {
        LuaCApi.RAW_GET.call(state, table);
    }

    /** Pushes an item. */
    public final void get(int table, int item) {
        LuaCApi.RAW_GET_AT.call(state, table, item);
    }

    /** Pushes a field. */
    public final void get(int table, String field) {
        byte[] name = field.getBytes(ISO_8859_1);
        pushPastLimit(name, 0, name.length);
        get(below(table));
    }

    /** Pops a value, and the key under it, into a table. */
    public final void set(int table) {
        LuaType key = type(-2);
        if (key == LuaType.NIL) {
            throw LuaError.plain("table index is nil");
        } else if (key == LuaType.NUMBER && Double.isNaN(toNumber(-2))) {
            throw LuaError.plain("table index is NaN");
        }
        heap.require(0);
        LuaCApi.RAW_SET.call(state, table);
    }

    /** Pops a value into an item. */
    public final void set(int table, int item) {
        heap.require(0);
        LuaCApi.RAW_SET_AT.call(state, table, item);
    }

    /** Pops a value into a field. */
    public final void set(int table, String field) {
        pushText(field);
        insert(-2);
        set(below(table));
    }

    /**
     * Replaces the key on top with the next key and its value, or pops it and returns false. The
     * key must be nil, or one that this gave for a table that has gained no key since.
     */
    public final boolean next(int table) {
        return LuaCApi.NEXT.call(state, table) != 0;
    }

    public final boolean hasMetatable(int index) {
        boolean found = LuaCApi.GET_METATABLE.call(state, index) != 0;
        pop(found ? 1 : 0);
        return found;
    }

    /**
     * Pops a value into the registry, and returns a reference for {@link #pushKept}, like luaL_ref.
     */
    public final int keep() {
        return LuaCApi.REF.call(state, LuaCApi.REGISTRY);
    }

    public final void pushKept(int number) {
        get(LuaCApi.REGISTRY, number);
    }

    public final void drop(int number) {
        LuaCApi.UNREF.call(state, LuaCApi.REGISTRY, number);
    }

    /** Keeps a string, which is then pushed faster than by {@link #pushText}. */
    public final int keep(String text) {
        pushText(text);
        return keep();
    }

    /** Returns the index that refers to the same slot after one more push. */
    private static int below(int index) {
        return index < 0 && index > LuaCApi.REGISTRY ? index - 1 : index;
    }
}
