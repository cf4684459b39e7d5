package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

/**
 * A table that a conversion is in the middle of. Each links to the one around it, so nesting takes
 * no Java stack. The table is also among the call's values, where a census finds it.
 */
final class OpenTable {
    final @Nullable OpenTable parent;
    final LuaTable table;
    final boolean isArray;
    final int depth;

    /** The number of items or entries, where that is known from the start. */
    long size;

    /** How far the conversion has come, as a count or as a position in the table. */
    int position;

    private final LuaCall call;
    private final int index;

    OpenTable(LuaCall call, @Nullable OpenTable parent, LuaTable table, boolean isArray) {
        this.call = call;
        this.parent = parent;
        this.table = table;
        this.isArray = isArray;
        depth = depthInside(parent);
        call.push(table);
        index = call.count();
        if (!isArray) {
            call.push(null);
        }
    }

    /** Returns the depth of a table in this parent. The outermost has 1. */
    static int depthInside(@Nullable OpenTable parent) {
        return parent == null ? 1 : parent.depth + 1;
    }

    /** Returns whether a table, a key and a value would still fit among a call's values. */
    static boolean hasRoom(LuaCall call) {
        return call.count() + 3 <= LuaCall.MAX_RESULTS;
    }

    /** Keeps the key of the next entry while its value is read. */
    void setKey(@Nullable Object key) {
        call.set(index + 1, key);
    }

    @Nullable Object key() {
        return call.get(index + 1);
    }

    /** Takes the table off the call's values, and returns the one around it. */
    @Nullable OpenTable close() {
        call.setCount(index - 1);
        return parent;
    }
}
