package dev.olivine.lua.codec;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.HeapObject;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A table that a conversion is in the middle of. Each links to the one around it, so nesting takes
 * no Java stack. Until it is closed it is among the call's values, where a census finds it.
 *
 * <p>The first fields of a decoded table wait here, so that {@link FieldLayouts} can set them
 * together.
 */
final class OpenTable extends HeapObject {
    /** What Redis's stack has room for. An array takes one place there, and any other table two. */
    private static final int MAX_PLACES = LuaCall.MAX_RESULTS - 4;

    private static final int INITIAL_FIELDS = 8;
    private static final Object[] NO_FIELDS = {};
    private static final int STORED = -1;

    LuaTable table;
    boolean isArray;

    /** The number of values, where that is known from the start. */
    long size;

    /** How far the conversion has come, as a count or as a position in the table. */
    int position;

    /** The key of the entry whose value is being read. */
    @Nullable Object key;

    private final LuaCall call;
    private final @Nullable OpenTable parent;
    private final int depth;
    private int places;

    /** Serves each of the tables that are directly inside this one in turn. */
    private @Nullable OpenTable child;

    private Object[] fields = NO_FIELDS;

    /** How many fields wait, or STORED once entries go straight into the table. */
    private int waiting;

    private OpenTable(LuaCall call, @Nullable OpenTable parent, LuaTable table) {
        this.call = call;
        this.parent = parent;
        this.table = table;
        depth = depthInside(parent);
    }

    static OpenTable open(
            LuaCall call, @Nullable OpenTable parent, LuaTable table, boolean isArray) {
        OpenTable open = parent == null ? null : parent.child;
        if (open == null) {
            open = new OpenTable(call, parent, table);
        } else {
            open.table = table;
            open.position = 0;
            open.key = null;
            open.waiting = 0;
        }
        if (parent != null) {
            parent.child = open;
        }
        open.isArray = isArray;
        open.places = (parent == null ? 0 : parent.places) + (isArray ? 1 : 2);
        call.push(open);
        return open;
    }

    /** Returns the depth of a table in this parent. The outermost has 1. */
    static int depthInside(@Nullable OpenTable parent) {
        return parent == null ? 1 : parent.depth + 1;
    }

    static boolean hasRoomInside(@Nullable OpenTable parent) {
        return parent == null || parent.places <= MAX_PLACES;
    }

    /** Gives the current key a value. The table may not have it before {@link #storeFields}. */
    void put(@Nullable Object value, FieldLayouts layouts) {
        if (waiting == STORED
                || waiting == FieldLayouts.MAX_FIELDS
                || value == null
                || !(key instanceof LuaString name)) {
            storeFields(layouts);
            table.set(key, value);
            return;
        } else if (2 * waiting == fields.length) {
            fields =
                    waiting == 0
                            ? new Object[2 * INITIAL_FIELDS]
                            : Arrays.copyOf(fields, 2 * fields.length);
        }
        fields[2 * waiting] = name;
        fields[2 * waiting++ + 1] = value;
    }

    void storeFields(FieldLayouts layouts) {
        if (waiting > 0) {
            layouts.fill(table, fields, waiting, call.meter());
        }
        waiting = STORED;
    }

    /** Takes this off the call's values, and returns the table around it. */
    @Nullable OpenTable close() {
        call.setCount(call.count() - 1);
        return parent;
    }

    @Override
    protected long trace(Census census) {
        census.visit(table);
        census.visit(key);
        for (int i = 0; i < 2 * waiting; i++) {
            census.visit(fields[i]);
        }
        return 0;
    }
}
