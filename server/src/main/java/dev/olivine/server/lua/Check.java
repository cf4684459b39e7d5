package dev.olivine.server.lua;

import java.lang.foreign.MemorySegment;

/** Reads a function's arguments, with the conversions and the errors of luaL_check and luaL_opt. */
public final class Check {
    private Check() {}

    public static void any(Stack lua, int index) {
        if (lua.type(index) == LuaType.NONE) {
            throw LuaError.argument(index, "value expected");
        }
    }

    public static void type(Stack lua, int index, LuaType wanted) {
        if (lua.type(index) != wanted) {
            throw mismatch(lua, index, wanted);
        }
    }

    public static double number(Stack lua, int index) {
        double number = lua.toNumber(index);
        if (number == 0 && !lua.isNumber(index)) {
            throw mismatch(lua, index, LuaType.NUMBER);
        }
        return number;
    }

    /** A number without its fraction, or the nearest int if it is beyond them. */
    public static int integer(Stack lua, int index) {
        return (int) number(lua, index);
    }

    public static int integer(Stack lua, int index, int ifNil) {
        return lua.isNil(index) ? ifNil : integer(lua, index);
    }

    /** See {@link Stack#view}. */
    public static MemorySegment view(Stack lua, int index) {
        string(lua, index);
        return lua.view(index);
    }

    private static void string(Stack lua, int index) {
        if (!lua.isString(index)) {
            throw mismatch(lua, index, LuaType.STRING);
        }
    }

    private static LuaError mismatch(Stack lua, int index, LuaType wanted) {
        return LuaError.argument(
                index, wanted.title() + " expected, got " + lua.type(index).title());
    }
}
