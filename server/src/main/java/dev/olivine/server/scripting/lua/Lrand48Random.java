package dev.olivine.server.scripting.lua;

/** math.random as POSIX's lrand48, so that a seed gives the numbers that it gives in Valkey. */
final class Lrand48Random {
    private static final long MULTIPLIER = 0x5DEECE66DL;
    private static final long ADDEND = 0xB;
    private static final long SEED_SUFFIX = 0x330E;
    private static final long STATE_MASK = (1L << 48) - 1;

    private long state;

    Lrand48Random(long seed) {
        state = seed;
    }

    void replace(Lua lua) {
        lua.get(LuaCApi.GLOBALS, "math");
        lua.define("random", this::random);
        lua.define("randomseed", this::seed);
        lua.pop(1);
    }

    private int seed(Lua lua) {
        state =
                Integer.toUnsignedLong((int) (long) LuaArguments.number(lua, 1)) << 16
                        | SEED_SUFFIX;
        return 0;
    }

    private int random(Lua lua) {
        state = (state * MULTIPLIER + ADDEND) & STATE_MASK;
        double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
        int arguments = lua.top();
        if (arguments == 0) {
            lua.pushNumber(fraction);
            return 1;
        } else if (arguments > 2) {
            throw LuaError.of("wrong number of arguments");
        }
        double least = arguments == 1 ? 1 : LuaArguments.integer(lua, 1);
        double most = LuaArguments.integer(lua, arguments);
        if (most < least) {
            throw LuaError.argument(arguments, "interval is empty");
        }
        lua.pushNumber(least + Math.floor(fraction * (most - least + 1)));
        return 1;
    }
}
