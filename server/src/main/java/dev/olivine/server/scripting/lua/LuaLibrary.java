package dev.olivine.server.scripting.lua;

/** A global table of functions. An instance belongs to one interpreter. */
public interface LuaLibrary {
    String name();

    /** Fills the table on top of the stack, which scripts then see read-only. */
    void open(Lua lua);

    /**
     * Forgets what a script has set. It runs after every script, so it must cost next to nothing.
     */
    default void reset() {}
}
