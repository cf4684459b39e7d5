package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Numerals;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The library {@code table}. None of its functions calls {@code __index} or {@code __newindex}. */
final class TableLibrary implements LuaLibrary {
    @Override
    public String name() {
        return "table";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        Definitions library = new Definitions(lua, table);
        library.function("concat", TableLibrary::concat);
        library.function("foreach", TableLibrary::forEachEntry);
        library.function("foreachi", TableLibrary::forEachItem);
        library.function("getn", call -> call.result(call.table(1).length()));
        library.function("maxn", TableLibrary::highestKey);
        library.function("insert", TableLibrary::insert);
        library.function("remove", TableLibrary::remove);
        library.function("setn", TableLibrary::setLength);
        library.function("sort", TableSorter::sort);
    }

    private static int insert(LuaCall call) {
        LuaTable table = call.table(1);
        int arguments = call.count();
        if (arguments != 2 && arguments != 3) {
            throw LuaError.of("wrong number of arguments to 'insert'");
        }
        int end = table.length() + 1;
        int place = arguments == 2 ? end : call.integer(2);
        for (int index = end; index > place; index--) {
            call.meter().spend(1);
            table.set(index, table.get(index - 1));
        }
        table.set(place, call.get(arguments));
        return 0;
    }

    private static int remove(LuaCall call) {
        LuaTable table = call.table(1);
        int last = table.length();
        int place = call.integer(2, last);
        if (place < 1 || place > last) {
            return 0;
        }
        call.push(table.get(place));
        for (int index = place; index < last; index++) {
            call.meter().spend(1);
            table.set(index, table.get(index + 1));
        }
        table.set(last, null);
        return 1;
    }

    private static int concat(LuaCall call) {
        LuaString separator = call.isNil(2) ? LuaString.EMPTY : call.string(2);
        LuaTable table = call.table(1);
        int first = call.integer(3, 1);
        int last = call.isNil(4) ? table.length() : call.integer(4);
        Meter meter = call.meter();
        int expected = expectedLength(table, first, last, separator.length(), meter);
        try (LuaBuffer text = new LuaBuffer(meter, expected)) {
            for (long index = first; index <= last; index++) {
                Object item = table.get((int) index);
                byte[] piece =
                        item instanceof LuaString string
                                ? string.bytes()
                                : Numerals.format((Double) Objects.requireNonNull(item));
                meter.spend(1 + (piece.length + separator.length()) / Blocks.COPIED_BYTES_PER_STEP);
                text.add(piece, 0, piece.length);
                if (index < last && separator.length() == 1) {
                    text.add(separator.at(0));
                } else if (index < last && separator.length() > 1) {
                    text.add(separator);
                }
            }
            return call.result(text.build());
        }
    }

    /** Checks the items' types, and adds up their lengths, taking a number as one digit. */
    private static int expectedLength(
            LuaTable table, int first, int last, int separatorBytes, Meter meter) {
        long length = -separatorBytes;
        for (long index = first; index <= last; index++) {
            meter.spend(1);
            Object item = table.get((int) index);
            if (!(item instanceof LuaString || item instanceof Double)) {
                throw LuaError.of(
                        "invalid value (%s) at index %s in table for 'concat'"
                                .formatted(LuaType.of(item), index));
            }
            length += separatorBytes + (item instanceof LuaString text ? text.length() : 1);
        }
        if (length > LuaString.MAX_BYTES) {
            throw LuaError.outOfMemory();
        }
        return (int) Math.max(0, length);
    }

    private static int highestKey(LuaCall call) {
        LuaTable table = call.table(1);
        double highest = 0;
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            call.meter().spend(1);
            if (table.keyAt(at) instanceof Double key && key > highest) {
                highest = key;
            }
        }
        return call.result(highest);
    }

    private static int setLength(LuaCall call) {
        call.table(1);
        throw LuaError.of("'setn' is obsolete");
    }

    private static int forEachEntry(LuaCall call) {
        LuaTable table = call.table(1);
        LuaFunction visitor = call.function(2);
        for (int at = table.next(0); at != 0; ) {
            Object key = table.keyAt(at);
            if (visit(call, visitor, key, table.valueAt(at))) {
                return 1;
            }
            // The visitor may have moved the entries.
            at = table.next(table.positionOf(key));
        }
        return 0;
    }

    private static int forEachItem(LuaCall call) {
        LuaTable table = call.table(1);
        LuaFunction visitor = call.function(2);
        int length = table.length();
        for (int index = 1; index <= length; index++) {
            if (visit(call, visitor, (double) index, table.get(index))) {
                return 1;
            }
        }
        return 0;
    }

    /** Leaves the visitor's result as the last value, and returns whether it ends the loop. */
    private static boolean visit(
            LuaCall call, LuaFunction visitor, @Nullable Object key, @Nullable Object value) {
        call.setCount(2);
        call.push(key);
        call.push(visitor);
        call.push(key);
        call.push(value);
        Object result = call.invokeForValue(4);
        call.push(result);
        return result != null;
    }
}
