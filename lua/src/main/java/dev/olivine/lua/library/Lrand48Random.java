package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.vm.LuaCall;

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

    int seed(LuaCall call) {
        state = Integer.toUnsignedLong((int) CCasts.toLong(call.number(1))) << 16 | SEED_SUFFIX;
        return 0;
    }

    int random(LuaCall call) {
        state = (state * MULTIPLIER + ADDEND) & STATE_MASK;
        double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
        int arguments = call.count();
        if (arguments == 0) {
            return call.result(fraction);
        } else if (arguments > 2) {
            throw LuaError.of("wrong number of arguments");
        }
        double least = arguments == 1 ? 1 : call.integer(1);
        double most = call.integer(arguments);
        if (most < least) {
            throw LuaError.argument(arguments, "interval is empty");
        }
        return call.result(least + Math.floor(fraction * (most - least + 1)));
    }
}
