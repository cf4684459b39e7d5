package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

/**
 * Lua's operators in full, with their metamethods. Instructions come here for all but plain cases.
 */
public final class Metamethods {
    static final LuaString CALL = LuaString.of("__call");
    static final LuaString INDEX = LuaString.of("__index");

    private static final LuaString NEW_INDEX = LuaString.of("__newindex");
    private static final LuaString EQUAL = LuaString.of("__eq");
    private static final LuaString LESS = LuaString.of("__lt");
    private static final LuaString LESS_OR_EQUAL = LuaString.of("__le");

    /** How many tables in a row may pass an access on to the next. */
    private static final int MAX_CHAIN = 100;

    private Metamethods() {}

    /** Returns {@code object[key]}. */
    public static @Nullable Object index(
            LuaCall call, @Nullable Object object, @Nullable Object key) {
        return index((LuaFrame) call, object, key, null);
    }

    /** Returns {@code left < right}. */
    public static boolean isLess(LuaCall call, @Nullable Object left, @Nullable Object right) {
        if (left instanceof Double x && right instanceof Double y) {
            return x < y;
        } else if (left instanceof LuaString x && right instanceof LuaString y) {
            return x.compare(y, call.meter) < 0;
        }
        Object handler = shared(call.lua(), left, right, LESS);
        if (handler == null) {
            throw unordered(left, right);
        }
        return Values.isTrue(call((LuaFrame) call, handler, left, right));
    }

    static boolean isLessOrEqual(LuaFrame frame, @Nullable Object left, @Nullable Object right) {
        if (left instanceof Double x && right instanceof Double y) {
            return x <= y;
        } else if (left instanceof LuaString x && right instanceof LuaString y) {
            return x.compare(y, frame.meter) <= 0;
        }
        Object handler = shared(frame.lua, left, right, LESS_OR_EQUAL);
        if (handler != null) {
            return Values.isTrue(call(frame, handler, left, right));
        } else if (shared(frame.lua, left, right, LESS) == null) {
            throw unordered(left, right);
        }
        return !isLess(frame, /* left= */ right, /* right= */ left);
    }

    static boolean isEqual(LuaFrame frame, @Nullable Object left, @Nullable Object right) {
        if (Values.rawEqual(left, right, frame.meter)) {
            return true;
        }
        Object handler = left instanceof LuaTable ? shared(frame.lua, left, right, EQUAL) : null;
        return handler != null && Values.isTrue(call(frame, handler, left, right));
    }

    static @Nullable Object index(
            LuaFrame frame,
            @Nullable Object first,
            @Nullable Object key,
            @Nullable Operand source) {
        Object object = first;
        for (int step = 0; step < MAX_CHAIN; step++) {
            Object value = object instanceof LuaTable table ? table.get(key) : null;
            Object handler = value == null ? find(frame.lua, object, INDEX) : null;
            if (handler == null && object instanceof LuaTable) {
                return value;
            } else if (handler == null) {
                throw ErrorMessages.wrongType("index", object, step == 0 ? source : null);
            } else if (handler instanceof LuaFunction) {
                return call(frame, handler, object, key);
            }
            frame.meter.spend(1);
            object = handler;
        }
        throw LuaError.operation("loop in gettable");
    }

    static void assign(
            LuaFrame frame,
            @Nullable Object first,
            @Nullable Object key,
            @Nullable Object value,
            @Nullable Operand source) {
        Object object = first;
        for (int step = 0; step < MAX_CHAIN; step++) {
            Object handler = find(frame.lua, object, NEW_INDEX);
            if (object instanceof LuaTable table) {
                table.requireWritable();
                if (handler == null || table.get(LuaTable.requireKey(key)) != null) {
                    table.set(key, value);
                    return;
                }
            } else if (handler == null) {
                throw ErrorMessages.wrongType("index", object, step == 0 ? source : null);
            }
            if (handler instanceof LuaFunction) {
                call(frame, handler, object, key, value);
                return;
            }
            frame.meter.spend(1);
            object = handler;
        }
        throw LuaError.operation("loop in settable");
    }

    static @Nullable LuaTable metatableOf(Lua lua, @Nullable Object value) {
        if (value instanceof LuaTable table) {
            return table.metatable();
        }
        return value instanceof LuaString ? lua.stringMetatable : null;
    }

    static @Nullable Object find(Lua lua, @Nullable Object value, LuaString event) {
        LuaTable metatable = metatableOf(lua, value);
        return metatable == null ? null : metatable.get(event);
    }

    /** Returns the handler of a binary operator, which either operand may have. */
    static @Nullable Object findEither(
            Lua lua, @Nullable Object left, @Nullable Object right, LuaString event) {
        Object handler = find(lua, left, event);
        return handler != null ? handler : find(lua, right, event);
    }

    static @Nullable Object call(LuaFrame frame, Object handler, @Nullable Object... arguments) {
        LuaFrame bridge = Calls.enterBridge(frame);
        bridge.push(handler);
        for (Object argument : arguments) {
            bridge.push(argument);
        }
        Object result = bridge.invokeForValue(1);
        Calls.leaveBridge(frame);
        return result;
    }

    /** Returns the handler of a comparison, which both operands must have. */
    private static @Nullable Object shared(
            Lua lua, @Nullable Object left, @Nullable Object right, LuaString event) {
        Object handler = LuaType.of(left) == LuaType.of(right) ? find(lua, left, event) : null;
        return Values.rawEqual(handler, find(lua, right, event), lua.meter()) ? handler : null;
    }

    private static LuaError unordered(@Nullable Object left, @Nullable Object right) {
        LuaType type = LuaType.of(left);
        return LuaError.operation(
                type == LuaType.of(right)
                        ? "attempt to compare two " + type + " values"
                        : "attempt to compare " + type + " with " + LuaType.of(right));
    }
}
