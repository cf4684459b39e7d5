package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaArguments;
import dev.olivine.server.scripting.lua.LuaFunction;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaType;

import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** The table {@code bit}: LuaBitOp's operations on signed 32-bit numbers. */
public final class BitLibrary implements LuaLibrary {
    /** Adding this rounds a number to a whole one, and leaves that in the sum's low bits. */
    private static final double ROUNDER = 0x1.8p52;

    private static final int HEX_DIGITS = 8;

    @Override
    public String name() {
        return "bit";
    }

    @Override
    public void open(Lua lua) {
        lua.define("tobit", unary(bits -> bits));
        lua.define("bnot", unary(bits -> ~bits));
        lua.define("bswap", unary(Integer::reverseBytes));
        lua.define("band", fold((a, b) -> a & b));
        lua.define("bor", fold((a, b) -> a | b));
        lua.define("bxor", fold((a, b) -> a ^ b));
        lua.define("lshift", binary((bits, places) -> bits << places));
        lua.define("rshift", binary((bits, places) -> bits >>> places));
        lua.define("arshift", binary((bits, places) -> bits >> places));
        lua.define("rol", binary(Integer::rotateLeft));
        lua.define("ror", binary(Integer::rotateRight));
        lua.define("tohex", BitLibrary::toHex);
    }

    private static LuaFunction unary(IntUnaryOperator operator) {
        return lua -> result(lua, operator.applyAsInt(bits(lua, 1)));
    }

    private static LuaFunction binary(IntBinaryOperator operator) {
        return lua -> result(lua, operator.applyAsInt(bits(lua, 1), bits(lua, 2)));
    }

    private static LuaFunction fold(IntBinaryOperator operator) {
        return lua -> {
            int bits = bits(lua, 1);
            for (int index = lua.top(); index > 1; index--) {
                bits = operator.applyAsInt(bits, bits(lua, index));
            }
            return result(lua, bits);
        };
    }

    /** A negative number of digits asks for capitals. */
    private static int toHex(Lua lua) {
        int bits = bits(lua, 1);
        long digits = lua.type(2) == LuaType.NONE ? HEX_DIGITS : bits(lua, 2);
        HexFormat hex = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
        lua.pushText(hex.toHexDigits(bits, (int) Math.min(Math.abs(digits), HEX_DIGITS)));
        return 1;
    }

    private static int bits(Lua lua, int index) {
        return (int) Double.doubleToRawLongBits(LuaArguments.number(lua, index) + ROUNDER);
    }

    private static int result(Lua lua, int bits) {
        lua.pushNumber(bits);
        return 1;
    }
}
