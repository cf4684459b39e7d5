package dev.olivine.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.HeapObject;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Numerals;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.JavaFunction;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.TableIterators;

import org.jspecify.annotations.Nullable;

import java.util.EnumMap;
import java.util.Map;

/** The global functions, but for those of {@link ErrorFunctions} and {@link LoadFunctions}. */
final class BaseFunctions {
    private static final LuaString METATABLE = LuaString.of("__metatable");
    private static final LuaString TO_STRING = LuaString.of("__tostring");
    private static final LuaString TRUE = LuaString.of("true");
    private static final LuaString FALSE = LuaString.of("false");
    private static final int LONGEST_SHOWN_OPTION = 64;

    /** What stock Lua reports as its collector's pause and step multiplier, in percent. */
    private static final int DEFAULT_COLLECTOR_SETTING = 200;

    private static final int KILOBYTE = 1024;

    /** The addresses that scripts see look like those of a C heap. */
    private static final long FIRST_ADDRESS = 0x7f0000000000L;

    private static final int ADDRESS_STEP = 16;

    private final Map<LuaType, LuaString> typeNames = new EnumMap<>(LuaType.class);

    private int latestSerial;

    BaseFunctions() {
        for (LuaType type : LuaType.values()) {
            typeNames.put(type, LuaString.of(type.toString()));
        }
    }

    void define(Lua lua, Definitions globals) {
        JavaFunction next = new JavaFunction(lua.meter(), TableIterators.NEXT);
        JavaFunction nextItem = new JavaFunction(lua.meter(), TableIterators.NEXT_ITEM);
        globals.string("_VERSION", "Lua 5.1");
        globals.value("next", next);
        globals.function("pairs", call -> iterate(call, next, null), next);
        globals.function("ipairs", call -> iterate(call, nextItem, 0.0), nextItem);
        globals.function("type", call -> call.result(typeNames.get(LuaType.of(call.any(1)))));
        globals.function("tostring", this::toText);
        globals.functionOfNumber("tonumber", number -> number, BaseFunctions::toNumber);
        globals.function("select", BaseFunctions::select);
        globals.function("unpack", BaseFunctions::unpack);
        globals.function("rawequal", BaseFunctions::rawEqual);
        globals.function("rawget", call -> call.result(call.table(1).get(call.any(2))));
        globals.function("rawset", BaseFunctions::rawSet);
        globals.function("getmetatable", BaseFunctions::getMetatable);
        globals.function("setmetatable", BaseFunctions::setMetatable);
        globals.function("collectgarbage", BaseFunctions::collectGarbage);
        globals.function("gcinfo", call -> call.result(Math.floor(usedKilobytes(call))));
    }

    private static int iterate(LuaCall call, JavaFunction step, @Nullable Object start) {
        LuaTable table = call.table(1);
        call.push(step);
        call.push(table);
        call.push(start);
        return 3;
    }

    private int toText(LuaCall call) {
        if (call.isNumber(1)) {
            return call.result(LuaString.adopt(call.meter(), Numerals.format(call.number(1))));
        }
        Object value = call.any(1);
        Object handler = metafield(call, value, TO_STRING);
        if (handler != null) {
            call.setCount(1);
            call.insert(1, handler);
            return call.result(call.invokeForValue(1));
        }
        return call.result(
                switch (value) {
                    case null -> typeNames.get(LuaType.NIL);
                    case LuaString text -> text;
                    case Boolean truth -> truth ? TRUE : FALSE;
                    default -> {
                        String text = describe((HeapObject) value);
                        yield LuaString.adopt(call.meter(), text.getBytes(ISO_8859_1));
                    }
                });
    }

    /** Scripts tell tables apart by this text, and identity hash codes would collide. */
    private String describe(HeapObject object) {
        if (object.type() == LuaType.USERDATA) {
            return object.toString();
        } else if (object.serial() == 0) {
            latestSerial += latestSerial == -1 ? 2 : 1;
            object.setSerial(latestSerial);
        }
        long address = FIRST_ADDRESS + ADDRESS_STEP * Integer.toUnsignedLong(object.serial());
        return typeNames.get(object.type()) + ": 0x" + Long.toHexString(address);
    }

    private static int toNumber(LuaCall call) {
        int base = call.integer(2, 10);
        if (base == 10) {
            return call.isNumber(1)
                    ? call.result(call.number(1))
                    : call.result(Values.toNumber(call.any(1), call.meter()));
        }
        LuaString text = call.string(1);
        if (base < Character.MIN_RADIX || base > Character.MAX_RADIX) {
            throw LuaError.argument(2, "base out of range");
        }
        call.meter().spend(text.length() / Long.BYTES);
        return call.result(Numerals.parseUnsigned(text.bytes(), base, call.meter()));
    }

    private static int select(LuaCall call) {
        int values = call.count() - 1;
        if (!call.isNumber(1) && call.get(1) instanceof LuaString text && text.at(0) == '#') {
            return call.result(values);
        }
        int index = call.integer(1);
        if (index == 0 || index < -values) {
            throw LuaError.argument(1, "index out of range");
        }
        return index < 0 ? -index : Math.max(0, values - index + 1);
    }

    private static int unpack(LuaCall call) {
        LuaTable table = call.table(1);
        int first = call.integer(2, 1);
        long count = Math.max(0, 1L + (call.isNil(3) ? table.length() : call.integer(3)) - first);
        if (count + call.count() > LuaCall.MAX_RESULTS) {
            throw LuaError.of("too many results to unpack");
        }
        call.meter().spend(count);
        for (int i = 0; i < count; i++) {
            call.push(table.get(first + i));
        }
        return (int) count;
    }

    private static int rawEqual(LuaCall call) {
        return call.result(Values.rawEqual(call.any(1), call.any(2), call.meter()));
    }

    private static int rawSet(LuaCall call) {
        LuaTable table = call.table(1);
        table.set(call.any(2), call.any(3));
        return call.result(table);
    }

    private static int getMetatable(LuaCall call) {
        Object value = call.any(1);
        Object shown = metafield(call, value, METATABLE);
        return call.result(shown != null ? shown : call.lua().metatableOf(value));
    }

    private static int setMetatable(LuaCall call) {
        LuaTable table = call.table(1);
        Object metatable = call.get(2);
        if (call.count() < 2 || (metatable != null && !(metatable instanceof LuaTable))) {
            throw LuaError.argument(2, "nil or table expected");
        } else if (metafield(call, table, METATABLE) != null) {
            throw LuaError.of("cannot change a protected metatable");
        }
        table.setMetatable((LuaTable) metatable);
        return call.result(table);
    }

    private static @Nullable Object metafield(
            LuaCall call, @Nullable Object value, LuaString name) {
        LuaTable metatable = call.lua().metatableOf(value);
        return metatable == null ? null : metatable.get(name);
    }

    /** Ignores the options that tune a collector, since the JVM's is not a script's to tune. */
    private static int collectGarbage(LuaCall call) {
        String option = call.isNil(1) ? "collect" : call.string(1).toString(LONGEST_SHOWN_OPTION);
        return switch (option) {
            case "collect", "step" -> {
                call.meter().collect();
                yield option.equals("step") ? call.result(true) : call.result(0);
            }
            case "count" -> call.result(usedKilobytes(call));
            case "stop", "restart" -> call.result(0);
            case "setpause", "setstepmul" -> call.result(DEFAULT_COLLECTOR_SETTING);
            default -> throw LuaError.argument(1, "invalid option '" + option + "'");
        };
    }

    private static double usedKilobytes(LuaCall call) {
        return (double) call.meter().usedBytes() / KILOBYTE;
    }
}
