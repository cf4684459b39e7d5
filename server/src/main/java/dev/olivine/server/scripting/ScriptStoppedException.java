package dev.olivine.server.scripting;

/** Ends a running script from outside. It is no Lua error, so {@code pcall} cannot catch it. */
final class ScriptStoppedException extends RuntimeException {
    ScriptStoppedException(String reason) {
        super(reason, null, false, false);
    }
}
