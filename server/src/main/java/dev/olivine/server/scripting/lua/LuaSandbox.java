package dev.olivine.server.scripting.lua;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * What scripts can see: an allow-list of Lua's own functions, safe replacements for some, and the
 * libraries that it is given, all read-only. The list and the proxies are in sandbox.lua.
 */
public final class LuaSandbox {
    private static final List<String> STANDARD = List.of("base", "table", "string", "math", "os");

    private final Lua lua;
    private final List<LuaLibrary> libraries;
    private final int environment;
    private final int globals;
    private final int sealer;
    private final int indexName;

    /** Sets up the sandbox in a newly opened interpreter. */
    public LuaSandbox(Lua lua, List<LuaLibrary> libraries, long seed) {
        this.lua = lua;
        this.libraries = libraries;
        for (String name : STANDARD) {
            LuaCApi.PUSH_CLOSURE.call(lua.state, LuaCApi.address("luaopen_" + name), 0);
            lua.call(0, 0);
        }
        lua.newTable(0, 0);
        int proxies = lua.keep();
        new BaseFunctions(proxies).replace(lua);
        new Lrand48Random(seed).replace(lua);
        if (!lua.compile(source(), 0, "=sandbox")) {
            throw new IllegalStateException(lua.toText(-1));
        }
        lua.pushKept(proxies);
        lua.pushFunction(LuaSandbox::checkpoint);
        lua.newTable(0, libraries.size());
        for (LuaLibrary library : libraries) {
            lua.newTable(0, 0);
            library.open(lua);
            lua.set(-2, library.name());
        }
        lua.call(3, 4);
        new PatternFunctions(lua.keep()).replace(lua);
        sealer = lua.keep();
        globals = lua.keep();
        environment = lua.keep();
        indexName = lua.keep("__index");
    }

    /**
     * Compiles source from an offset and pushes the function, or pushes an error and returns false.
     */
    public boolean compile(byte[] source, int from, String name) {
        boolean compiled = lua.compile(source, from, "@" + name);
        if (compiled) {
            lua.pushKept(environment);
            LuaCApi.SET_ENVIRONMENT.call(lua.state, -2);
        }
        return compiled;
    }

    /** Pops a value into a global, given its name as a kept string. */
    public void popIntoGlobal(int name) {
        lua.pushKept(globals);
        lua.pushKept(name);
        lua.pushValue(-3);
        LuaCApi.RAW_SET.call(lua.state, -3);
        lua.pop(2);
    }

    /**
     * Pops a library, and returns a reference to globals that hold only it, for {@link #expose}.
     */
    public int globalsOfOnly(String name) {
        lua.pushKept(sealer);
        lua.newTable(0, 1);
        lua.pushValue(-3);
        lua.set(-2, name);
        lua.call(1, 1);
        lua.replace(-2);
        return lua.keep();
    }

    /** Gives every function other globals, until {@link #exposeAll}. */
    public void expose(int keptGlobals) {
        lua.pushKept(environment);
        LuaCApi.GET_METATABLE.call(lua.state, -1);
        lua.pushKept(indexName);
        lua.pushKept(keptGlobals);
        LuaCApi.RAW_SET.call(lua.state, -3);
        lua.pop(2);
    }

    public void exposeAll() {
        expose(globals);
    }

    /** Makes sure that the next script finds nothing of the last. */
    public void reset() {
        for (int i = 0; i < libraries.size(); i++) {
            libraries.get(i).reset();
        }
    }

    private static int checkpoint(Lua lua) {
        lua.checkpoint();
        return 0;
    }

    private static byte[] source() {
        try (InputStream in =
                Objects.requireNonNull(LuaSandbox.class.getResourceAsStream("sandbox.lua"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
