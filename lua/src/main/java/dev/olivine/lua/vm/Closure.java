package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.Meter;

import org.jspecify.annotations.Nullable;

/** A function that is written in Lua, with the variables that it has captured. */
public final class Closure extends LuaFunction {
    private static final int OVERHEAD_BYTES = 40;

    /** Counts a boxed number. */
    private static final int UPVALUE_BYTES = 20;

    final Prototype prototype;

    /** A {@link Cell} for a variable that is assigned to, and for any other just its value. */
    final @Nullable Object[] upvalues;

    public Closure(Meter meter, Prototype prototype, int upvalues) {
        meter.charge(OVERHEAD_BYTES + (long) UPVALUE_BYTES * upvalues);
        this.prototype = prototype;
        this.upvalues = upvalues == 0 ? LuaFrame.NO_VALUES : new Object[upvalues];
    }

    /** Returns the memory that the compiled form of this function's whole source takes. */
    public long codeBytes() {
        return prototype.chunk().bytes();
    }

    @Override
    protected long trace(Census census) {
        census.visit(prototype.chunk());
        for (Object upvalue : upvalues) {
            census.visit(upvalue);
        }
        return OVERHEAD_BYTES + (long) UPVALUE_BYTES * upvalues.length;
    }
}
