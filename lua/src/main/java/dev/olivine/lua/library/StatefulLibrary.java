package dev.olivine.lua.library;

/** A library that a script can change, as cjson's settings do. */
public interface StatefulLibrary extends LuaLibrary {
    /** Forgets what a script has set. It runs after each script. */
    void reset();
}
