package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.Meter;

/** A function that is written in Java. */
public final class JavaFunction extends LuaFunction {
    private static final int BYTES = 128;

    final Builtin body;
    private final Object[] captured;

    /**
     * @param captured the Lua values that the body refers to, which a census could not find in it
     */
    public JavaFunction(Meter meter, Builtin body, Object... captured) {
        meter.charge(BYTES);
        this.body = body;
        this.captured = captured;
    }

    @Override
    protected long trace(Census census) {
        for (Object value : captured) {
            census.visit(value);
        }
        return BYTES;
    }
}
