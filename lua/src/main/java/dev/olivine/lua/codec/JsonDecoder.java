package dev.olivine.lua.codec;

import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

/**
 * Builds the value that a JSON text stands for. Tables grow a value at a time, since the order of
 * their keys depends on how they grew.
 */
final class JsonDecoder {
    private final LuaCall call;
    private final JsonScanner scanner;
    private final JsonSettings settings;
    private final FieldLayouts layouts;
    private @Nullable OpenTable innermost;

    JsonDecoder(LuaCall call, JsonScanner scanner, JsonSettings settings, FieldLayouts layouts) {
        this.call = call;
        this.scanner = scanner;
        this.settings = settings;
        this.layouts = layouts;
    }

    Object readDocument() {
        Object document = startValue();
        for (OpenTable open = innermost; open != null; open = innermost) {
            call.meter().spend(2);
            if (scanner.accept(open.isArray ? ']' : '}')) {
                open.storeFields(layouts);
                innermost = open.close();
            } else if (open.isArray) {
                readItem(open);
            } else {
                readField(open);
            }
        }
        scanner.expect('\0', "the end");
        return document;
    }

    private void readItem(OpenTable array) {
        if (array.position++ > 0) {
            scanner.expect(',', "comma or array end");
        }
        array.table.set(array.position, startValue());
    }

    private void readField(OpenTable object) {
        if (object.position++ > 0) {
            scanner.expect(',', "comma or object end");
        }
        object.key = scanner.readKey(layouts);
        scanner.expect(':', "colon");
        object.put(startValue(), layouts);
    }

    /** Returns the next value. A table is still empty, and is now open. */
    private Object startValue() {
        boolean isArray = scanner.accept('[');
        return isArray || scanner.accept('{') ? open(isArray) : scanner.readScalar();
    }

    private LuaTable open(boolean isArray) {
        int depth = OpenTable.depthInside(innermost);
        if (depth > settings.get(JsonOption.DECODE_DEPTH) || !OpenTable.hasRoomInside(innermost)) {
            throw LuaError.of(
                    "Found too many nested data structures ("
                            + depth
                            + ") at character "
                            + scanner.offset());
        }
        LuaTable table = new LuaTable(call.meter());
        innermost = OpenTable.open(call, innermost, table, isArray);
        if (isArray && settings.isOn(JsonOption.MARK_ARRAYS)) {
            LuaTable metatable = new LuaTable(call.meter(), 0, 1);
            metatable.define(JsonLibrary.ARRAY_MARK, true);
            metatable.makeReadOnly();
            table.setMetatable(metatable);
        }
        return table;
    }
}
