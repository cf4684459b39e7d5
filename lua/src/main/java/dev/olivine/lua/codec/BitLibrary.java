package dev.olivine.lua.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Builtin;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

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
    public void open(Lua lua, LuaTable table) {
        Definitions library = new Definitions(lua, table);
        library.function("tobit", unary(bits -> bits));
        library.function("bnot", unary(bits -> ~bits));
        library.function("bswap", unary(Integer::reverseBytes));
        library.function("band", fold((a, b) -> a & b));
        library.function("bor", fold((a, b) -> a | b));
        library.function("bxor", fold((a, b) -> a ^ b));
        library.function("lshift", binary((bits, places) -> bits << places));
        library.function("rshift", binary((bits, places) -> bits >>> places));
        library.function("arshift", binary((bits, places) -> bits >> places));
        library.function("rol", binary(Integer::rotateLeft));
        library.function("ror", binary(Integer::rotateRight));
        library.function("tohex", BitLibrary::toHex);
    }

    private static Builtin unary(IntUnaryOperator operator) {
        return call -> call.result(operator.applyAsInt(bits(call, 1)));
    }

    private static Builtin binary(IntBinaryOperator operator) {
        return call -> call.result(operator.applyAsInt(bits(call, 1), bits(call, 2)));
    }

    private static Builtin fold(IntBinaryOperator operator) {
        return call -> {
            int bits = bits(call, 1);
            call.meter().spend(call.count());
            for (int index = call.count(); index > 1; index--) {
                bits = operator.applyAsInt(bits, bits(call, index));
            }
            return call.result(bits);
        };
    }

    /** A negative number of digits asks for capitals. */
    private static int toHex(LuaCall call) {
        int bits = bits(call, 1);
        long digits = call.count() < 2 ? HEX_DIGITS : bits(call, 2);
        HexFormat hex = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
        String text = hex.toHexDigits(bits, (int) Math.min(Math.abs(digits), HEX_DIGITS));
        return call.result(LuaString.adopt(call.meter(), text.getBytes(ISO_8859_1)));
    }

    private static int bits(LuaCall call, int index) {
        return (int) Double.doubleToRawLongBits(call.number(index) + ROUNDER);
    }
}
