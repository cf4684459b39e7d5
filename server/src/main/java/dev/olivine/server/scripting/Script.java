package dev.olivine.server.scripting;

import dev.olivine.lua.vm.LuaFunction;

import org.jspecify.annotations.Nullable;

import java.util.Set;

/**
 * A compiled EVAL script or library function.
 *
 * @param name the script's SHA-1, or the function's name
 * @param flags null for a script with no shebang, whose commands are then checked one by one
 */
record Script(ScriptKind kind, String name, LuaFunction body, @Nullable Set<ScriptFlag> flags) {
    /** The names match the commands SCRIPT KILL and FUNCTION KILL, and appear in error messages. */
    enum ScriptKind {
        SCRIPT,
        FUNCTION
    }

    boolean has(ScriptFlag flag) {
        return flags != null && flags.contains(flag);
    }
}
