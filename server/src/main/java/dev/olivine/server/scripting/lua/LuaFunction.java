package dev.olivine.server.scripting.lua;

/** A function that scripts call. Its arguments are the whole stack, from index 1. */
@FunctionalInterface
public interface LuaFunction {
    /**
     * Returns how many values, from the top of the stack, are its results.
     *
     * @throws LuaError to raise an error in the script
     */
    int call(Lua lua);
}
