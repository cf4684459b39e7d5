package dev.olivine.lua.vm;

import dev.olivine.lua.value.HeapObject;
import dev.olivine.lua.value.LuaType;

/** A function as a value. */
public abstract sealed class LuaFunction extends HeapObject permits Closure, JavaFunction {
    @Override
    public final LuaType type() {
        return LuaType.FUNCTION;
    }
}
