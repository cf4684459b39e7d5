package dev.olivine.lua.compiler;

import dev.olivine.lua.vm.Closure;
import dev.olivine.lua.vm.Lua;

/** Compiles Lua 5.1 source. It reads text only, never precompiled code. */
public final class LuaCompiler {
    public static final int MAX_SOURCE_BYTES = 4 << 20;

    private LuaCompiler() {}

    /**
     * Returns the function that runs a source.
     *
     * @param name "@" and a file's name, or "=" and a label, or else the start of the source
     * @throws dev.olivine.lua.value.LuaError with the whole message, if the source is not valid or
     *     does not fit in memory
     */
    public static Closure compile(Lua lua, byte[] source, int from, int to, String name) {
        throw new UnsupportedOperationException();
    }
}
