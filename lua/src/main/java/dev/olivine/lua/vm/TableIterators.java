package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaTable;

/** The functions that {@code pairs} and {@code ipairs} return, which a loop recognises. */
public final class TableIterators {
    /** The function {@code next}. */
    @SuppressWarnings("UnnecessaryLambda") // Loops compare it by identity.
    public static final Builtin NEXT = TableIterators::next;

    /** The step of {@code ipairs}. */
    @SuppressWarnings("UnnecessaryLambda")
    public static final Builtin NEXT_ITEM = TableIterators::nextItem;

    private TableIterators() {}

    private static int next(LuaCall call) {
        LuaTable table = call.table(1);
        int at = table.next(table.positionOf(call.get(2)));
        if (at == 0) {
            return call.result(null);
        }
        call.push(table.keyAt(at));
        call.push(table.valueAt(at));
        return 2;
    }

    private static int nextItem(LuaCall call) {
        int index = call.integer(2) + 1;
        Object value = call.table(1).get(index);
        call.push(index);
        call.push(value);
        return value == null ? 0 : 2;
    }
}
