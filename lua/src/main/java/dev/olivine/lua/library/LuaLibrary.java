package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Lua;

/** A global table of functions, such as {@code string}. An instance serves one interpreter. */
public interface LuaLibrary {
    /** Returns the name of the global. */
    String name();

    /** Fills the library's table, most easily through {@link Definitions}. */
    void open(Lua lua, LuaTable table);
}
