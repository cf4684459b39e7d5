package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

import java.util.ArrayList;
import java.util.List;

/**
 * The globals that scripts see: the standard libraries and any others. Every table is read-only, so
 * no script can leave anything behind for the next, and reading a missing global is an error.
 */
public final class Sandbox {
    /** An error shows at most so much of a missing global's name. */
    private static final int MAX_SHOWN_BYTES = 1024;

    private final Lua lua;
    private final StatefulLibrary[] stateful;
    private final LuaTable globals;

    /**
     * Builds the globals and gives them to the interpreter.
     *
     * @param seed where {@code math.random} starts
     */
    public Sandbox(Lua lua, List<? extends LuaLibrary> further, long seed) {
        this.lua = lua;
        globals = new LuaTable(lua.meter());
        lua.setGlobals(globals);
        Definitions base = new Definitions(lua, globals);
        base.value("_G", globals);
        new BaseFunctions().define(lua, base);
        ErrorFunctions.define(base);
        LoadFunctions.define(lua, base);
        List<LuaLibrary> all = new ArrayList<>(further);
        all.add(new CoroutineLibrary());
        all.add(new MathLibrary(seed));
        all.add(new OsLibrary());
        all.add(new StringLibrary());
        all.add(new TableLibrary());
        stateful =
                all.stream()
                        .filter(StatefulLibrary.class::isInstance)
                        .toArray(StatefulLibrary[]::new);
        for (LuaLibrary library : all) {
            open(library, globals).makeReadOnly();
        }
        makeStrict(globals);
    }

    /** Returns the globals, to which the program may add with {@link LuaTable#define}. */
    public LuaTable globals() {
        return globals;
    }

    /**
     * Returns other globals, for {@link Lua#setGlobals}, that hold one library and nothing else. It
     * is an error to read a missing field of that library, too.
     */
    public LuaTable globalsOfOnly(LuaLibrary library) {
        LuaTable only = new LuaTable(lua.meter());
        makeStrict(open(library, only));
        makeStrict(only);
        return only;
    }

    /** Makes sure that the next script finds nothing of the last. */
    public void reset() {
        for (StatefulLibrary library : stateful) {
            library.reset();
        }
    }

    private LuaTable open(LuaLibrary library, LuaTable parent) {
        LuaTable table = new LuaTable(lua.meter());
        parent.define(LuaString.of(library.name()), table);
        library.open(lua, table);
        return table;
    }

    private void makeStrict(LuaTable table) {
        LuaTable metatable = new LuaTable(lua.meter());
        new Definitions(lua, metatable).function("__index", Sandbox::refuseMissing);
        metatable.makeReadOnly();
        table.setMetatable(metatable);
        table.makeReadOnly();
    }

    private static int refuseMissing(LuaCall call) {
        LuaString name = Values.toText(call.get(2), call.meter());
        if (name == null) {
            throw LuaError.of(
                    "Second argument to luaProtectedTableError must be a string or number");
        }
        throw LuaError.of(
                "Script attempted to access nonexistent global variable '"
                        + name.toString(MAX_SHOWN_BYTES)
                        + "'");
    }
}
