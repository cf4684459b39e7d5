package dev.olivine.lua.vm;

/** The body of a function that is written in Java. */
@FunctionalInterface
public interface Builtin {
    /**
     * Returns how many of the call's last values are its results.
     *
     * @throws dev.olivine.lua.value.LuaError to raise an error in the script
     */
    int call(LuaCall call);
}
