package dev.olivine.server.scripting;

import org.jspecify.annotations.Nullable;

import java.util.Set;

/**
 * An EVAL's script or a library's function, compiled.
 *
 * @param name its SHA-1, or the function's name
 * @param kept the number under which its interpreter keeps it
 * @param flags null for a script with no shebang, which is judged command by command
 */
record Script(Kind kind, String name, int kept, @Nullable Set<ScriptFlag> flags) {
    /** The names are those of the commands that kill them. */
    enum Kind {
        SCRIPT,
        FUNCTION
    }

    boolean has(ScriptFlag flag) {
        return flags != null && flags.contains(flag);
    }
}
