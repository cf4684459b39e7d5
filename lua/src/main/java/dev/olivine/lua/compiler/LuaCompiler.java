package dev.olivine.lua.compiler;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.vm.Chunk;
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
     * @throws LuaError with the whole message, if the source is not valid or does not fit in memory
     */
    public static Closure compile(Lua lua, byte[] source, int from, int to, String name) {
        if (to - from > MAX_SOURCE_BYTES) {
            throw LuaError.plain("a source cannot be longer than 4 MB");
        }
        Compilation compilation = new Compilation(new Chunk(name), lua.meter());
        try (compilation) {
            Lexer lexer = new Lexer(compilation, source, from, to);
            var main = new StatementParser(lexer).mainFunction();
            return new Closure(lua.meter(), StatementGenerator.generate(compilation, main), 0);
        } catch (StackOverflowError e) {
            // Nesting is limited, so this takes a Java stack that was nearly full to begin with.
            throw compilation.error(1, Scopes.TOO_DEEP);
        }
    }
}
