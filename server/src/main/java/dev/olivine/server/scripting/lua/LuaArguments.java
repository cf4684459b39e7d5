package dev.olivine.server.scripting.lua;

import java.lang.foreign.MemorySegment;

/** Reads a function's arguments, with the conversions and the errors of luaL_check and luaL_opt. */
public final class LuaArguments {
    private LuaArguments() {}

    public static void any(LuaStack lua, int index) {
        if (lua.type(index) == LuaType.NONE) {
            throw LuaError.argument(index, "value expected");
        }
    }

    public static void type(LuaStack lua, int index, LuaType wanted) {
        if (lua.type(index) != wanted) {
            throw mismatch(lua, index, wanted);
        }
    }

    public static double number(LuaStack lua, int index) {
        double number = lua.toNumber(index);
        if (number == 0 && !lua.isNumber(index)) {
            throw mismatch(lua, index, LuaType.NUMBER);
        }
        return number;
    }

    /** A number without its fraction, or the nearest int if it is beyond them. */
    public static int integer(LuaStack lua, int index) {
        return (int) number(lua, index);
    }

    public static int integer(LuaStack lua, int index, int ifNil) {
        return lua.isNil(index) ? ifNil : integer(lua, index);
    }

    /** See {@link LuaStack#view}. */
    public static MemorySegment view(LuaStack lua, int index) {
        string(lua, index);
        return lua.view(index);
    }

    private static void string(LuaStack lua, int index) {
        if (!lua.isString(index)) {
            throw mismatch(lua, index, LuaType.STRING);
        }
    }

    private static LuaError mismatch(LuaStack lua, int index, LuaType wanted) {
        return LuaError.argument(
                index, wanted.title() + " expected, got " + lua.type(index).title());
    }
}
