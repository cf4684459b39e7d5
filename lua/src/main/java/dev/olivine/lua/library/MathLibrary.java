package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Arithmetic;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

import java.util.function.DoubleUnaryOperator;

/** The library {@code math}, with C's results where Java's differ. */
final class MathLibrary implements LuaLibrary {
    /** Scripts see a NaN's sign, which in C depends on the function that made it. */
    private static final double NEGATIVE_NAN = Math.copySign(Double.NaN, -1.0);

    private static final double RADIANS_PER_DEGREE = Math.PI / 180;

    private final Lrand48Random random;

    MathLibrary(long seed) {
        random = new Lrand48Random(seed);
    }

    @Override
    public String name() {
        return "math";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        Definitions math = new Definitions(lua, table);
        math.functionOfNumber("abs", Math::abs, call -> call.result(Math.abs(call.number(1))));
        math.functionOfNumber("ceil", Math::ceil, call -> call.result(Math.ceil(call.number(1))));
        math.functionOfNumber(
                "floor", Math::floor, call -> call.result(Math.floor(call.number(1))));
        math.function("deg", call -> call.result(call.number(1) / RADIANS_PER_DEGREE));
        math.function("rad", call -> call.result(call.number(1) * RADIANS_PER_DEGREE));
        unary(math, "acos", Math::acos, Double.NaN);
        unary(math, "asin", Math::asin, Double.NaN);
        unary(math, "atan", Math::atan, Double.NaN);
        unary(math, "cos", Math::cos, NEGATIVE_NAN);
        unary(math, "cosh", Math::cosh, Double.NaN);
        unary(math, "exp", Math::exp, Double.NaN);
        unary(math, "log", Math::log, Double.NaN);
        unary(math, "log10", Math::log10, Double.NaN);
        unary(math, "sin", Math::sin, NEGATIVE_NAN);
        unary(math, "sinh", Math::sinh, Double.NaN);
        unary(math, "sqrt", Math::sqrt, NEGATIVE_NAN);
        unary(math, "tan", Math::tan, NEGATIVE_NAN);
        unary(math, "tanh", Math::tanh, Double.NaN);
        math.function("atan2", call -> call.result(Math.atan2(call.number(1), call.number(2))));
        math.function("pow", call -> call.result(Arithmetic.power(call.number(1), call.number(2))));
        math.function("fmod", MathLibrary::remainder);
        math.alias("mod", "fmod");
        math.function("modf", MathLibrary::splitFraction);
        math.function("frexp", MathLibrary::splitExponent);
        math.function("ldexp", call -> call.result(Math.scalb(call.number(1), call.integer(2))));
        math.function("max", MathLibrary::max);
        math.function("min", MathLibrary::min);
        math.function("random", random::random);
        math.function("randomseed", random::seed);
        math.number("huge", Double.POSITIVE_INFINITY);
        math.number("pi", Math.PI);
    }

    private static void unary(
            Definitions math, String name, DoubleUnaryOperator function, double outsideDomain) {
        math.functionOfNumber(
                name,
                function,
                call -> {
                    double x = call.number(1);
                    double y = function.applyAsDouble(x);
                    return call.result(!Double.isNaN(y) ? y : Double.isNaN(x) ? x : outsideDomain);
                });
    }

    private static int remainder(LuaCall call) {
        double x = call.number(1);
        double y = call.number(2);
        if (Double.isNaN(x) || Double.isNaN(y)) {
            return call.result(Double.isNaN(x) ? x : y);
        }
        return call.result(y == 0 || Double.isInfinite(x) ? NEGATIVE_NAN : x % y);
    }

    private static int splitFraction(LuaCall call) {
        double x = call.number(1);
        double whole = x < 0 ? Math.ceil(x) : Math.floor(x);
        call.push(whole);
        call.push(Math.copySign(Double.isInfinite(x) ? 0 : x - whole, x));
        return 2;
    }

    private static int splitExponent(LuaCall call) {
        double x = call.number(1);
        int exponent = 0;
        if (x != 0 && Double.isFinite(x)) {
            int shift = Math.abs(x) < Double.MIN_NORMAL ? Double.PRECISION : 0;
            exponent = Math.getExponent(Math.scalb(x, shift)) - shift + 1;
        }
        call.push(Math.scalb(x, -exponent));
        call.push(exponent);
        return 2;
    }

    /** Unlike {@link Math#max}, it keeps the earlier of two numbers that have no order. */
    private static int max(LuaCall call) {
        double most = call.number(1);
        for (int i = 2; i <= call.count(); i++) {
            double next = call.number(i);
            most = next > most ? next : most;
        }
        return call.result(most);
    }

    private static int min(LuaCall call) {
        double least = call.number(1);
        for (int i = 2; i <= call.count(); i++) {
            double next = call.number(i);
            least = next < least ? next : least;
        }
        return call.result(least);
    }
}
