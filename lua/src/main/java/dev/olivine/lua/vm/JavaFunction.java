package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.Meter;

import org.jspecify.annotations.Nullable;

import java.util.function.DoubleUnaryOperator;

/** A function that is written in Java. */
public final class JavaFunction extends LuaFunction {
    private static final int BYTES = 128;

    final Builtin body;

    /** What the body does with one argument that is a number, unless this gives NaN. */
    final @Nullable DoubleUnaryOperator onNumber;

    private final Object[] captured;

    /**
     * @param captured the Lua values that the body refers to, which a census could not find in it
     */
    public JavaFunction(Meter meter, Builtin body, Object... captured) {
        this(meter, body, null, captured);
    }

    private JavaFunction(
            Meter meter, Builtin body, @Nullable DoubleUnaryOperator onNumber, Object[] captured) {
        meter.charge(BYTES);
        this.body = body;
        this.onNumber = onNumber;
        this.captured = captured;
    }

    /**
     * Returns a function that Lua can call without a frame, if the one argument is a number or
     * spells one.
     *
     * @param onNumber gives the one result of such a call, or NaN to leave it to the body. It must
     *     give NaN for NaN.
     */
    public static JavaFunction ofNumber(Meter meter, DoubleUnaryOperator onNumber, Builtin body) {
        return new JavaFunction(meter, body, onNumber, new Object[0]);
    }

    @Override
    protected long trace(Census census) {
        for (Object value : captured) {
            census.visit(value);
        }
        return BYTES;
    }
}
