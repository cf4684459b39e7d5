package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Numerals;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.Metamethods;

import org.jspecify.annotations.Nullable;

/** Writes a value as JSON. */
final class JsonEncoder {
    private static final int NOT_AN_ARRAY = -1;
    private static final LuaString TRUE = LuaString.of("true");
    private static final LuaString FALSE = LuaString.of("false");
    private static final LuaString NULL = LuaString.of("null");

    private final LuaCall call;
    private final Meter meter;
    private final JsonSettings settings;
    private final LuaBuffer out;
    private @Nullable OpenTable innermost;

    JsonEncoder(LuaCall call, JsonSettings settings, LuaBuffer out) {
        this.call = call;
        this.meter = call.meter();
        this.settings = settings;
        this.out = out;
    }

    void write(@Nullable Object document) {
        startValue(document);
        for (OpenTable open = innermost; open != null; open = innermost) {
            meter.spend(2);
            int position = open.isArray ? open.position + 1 : open.table.next(open.position);
            if (open.isArray ? open.position == open.size : position == 0) {
                out.add(open.isArray ? ']' : '}');
                innermost = open.close();
            } else {
                writeEntry(open, position);
            }
        }
    }

    private void writeEntry(OpenTable open, int position) {
        Object key = open.isArray ? null : open.table.keyAt(position);
        Object value = open.isArray ? open.table.get(position) : open.table.valueAt(position);
        if (open.position > 0) {
            out.add(',');
        }
        open.position = position;
        if (!open.isArray) {
            writeKey(key);
        }
        startValue(value);
    }

    /** Writes a value, but of a table only the opening bracket. */
    private void startValue(@Nullable Object value) {
        if (value instanceof LuaString text) {
            JsonStrings.write(text, out, meter);
        } else if (value instanceof Double number) {
            writeNumber(number);
        } else if (value instanceof LuaTable table) {
            open(table);
        } else if (value instanceof Boolean truth) {
            out.add(truth ? TRUE : FALSE);
        } else if (value == null || value instanceof JsonNull) {
            out.add(NULL);
        } else {
            throw refusal(LuaType.of(value), "type not supported");
        }
    }

    private void open(LuaTable table) {
        int depth = OpenTable.depthInside(innermost);
        if (depth > settings.get(JsonOption.ENCODE_DEPTH) || !OpenTable.hasRoomInside(innermost)) {
            throw LuaError.of("Cannot serialise, excessive nesting (" + depth + ")");
        }
        int length = isMarkedAsArray(table) ? table.length() : arrayLength(table);
        OpenTable open = OpenTable.open(call, innermost, table, length != NOT_AN_ARRAY);
        open.size = length;
        innermost = open;
        out.add(open.isArray ? '[' : '{');
    }

    private boolean isMarkedAsArray(LuaTable table) {
        LuaTable metatable = table.metatable();
        if (metatable == null) {
            return false;
        }
        // The lookup can run a metamethod, which may drop every other reference to the table.
        call.push(table);
        Object mark = Metamethods.index(call, metatable, JsonLibrary.ARRAY_MARK);
        call.setCount(call.count() - 1);
        return Values.isTrue(mark);
    }

    /** Returns the highest index of a table that has some, and no other keys. */
    private int arrayLength(LuaTable table) {
        if (table.isPlainList()) {
            return table.length() > 0 ? table.length() : NOT_AN_ARRAY;
        }
        long items = 0;
        int highest = NOT_AN_ARRAY;
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            meter.spend(1);
            if (!(table.keyAt(at) instanceof Double key && key >= 1 && key == key.intValue())) {
                return NOT_AN_ARRAY;
            }
            highest = Math.max(highest, key.intValue());
            items++;
        }
        if (highest == items || !isTooSparse(items, highest)) {
            return highest;
        } else if (!settings.isOn(JsonOption.CONVERT_SPARSE)) {
            throw refusal(LuaType.TABLE, "excessively sparse array");
        }
        return NOT_AN_ARRAY;
    }

    private boolean isTooSparse(long items, int highest) {
        int ratio = settings.get(JsonOption.SPARSE_RATIO);
        return ratio > 0
                && highest > items * ratio
                && highest > settings.get(JsonOption.SPARSE_SAFE);
    }

    private void writeKey(@Nullable Object key) {
        if (key instanceof LuaString text) {
            JsonStrings.write(text, out, meter);
        } else if (key instanceof Double number) {
            out.add('"');
            writeNumber(number);
            out.add('"');
        } else {
            throw refusal(LuaType.of(key), "table key must be a number or string");
        }
        out.add(':');
    }

    private void writeNumber(double number) {
        if (Double.isFinite(number)) {
            byte[] digits = Numerals.format(number, settings.get(JsonOption.PRECISION));
            out.add(digits, 0, digits.length);
            return;
        }
        switch (settings.get(JsonOption.ENCODE_INVALID)) {
            case JsonOption.OFF -> throw refusal(LuaType.NUMBER, "must not be NaN or Inf");
            case JsonOption.AS_NULL -> out.add(NULL);
            default ->
                    out.add(
                            LuaString.of(
                                    Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf"));
        }
    }

    private static LuaError refusal(LuaType type, String reason) {
        return LuaError.of("Cannot serialise " + type + ": " + reason);
    }
}
