package dev.olivine.server.scripting;

import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.memory.DataLimit;

import java.util.EnumMap;
import java.util.function.LongSupplier;

/** Creates each interpreter on first use, so a server that runs no script pays nothing for Lua. */
final class LazyInterpreters {
    private static final long SMALL_BYTES = 2 << 20;

    private final EnumMap<Script.ScriptKind, ScriptInterpreter> made =
            new EnumMap<>(Script.ScriptKind.class);
    private final Settings settings;
    private final DataLimit dataLimit;
    private final CommandTable table;
    private final BusyScriptWatchdog watchdog;
    private final LongSupplier seeds;

    LazyInterpreters(
            Settings settings,
            DataLimit dataLimit,
            CommandTable table,
            BusyScriptWatchdog watchdog,
            LongSupplier seeds) {
        this.settings = settings;
        this.dataLimit = dataLimit;
        this.table = table;
        this.watchdog = watchdog;
        this.seeds = seeds;
    }

    ScriptInterpreter of(Script.ScriptKind kind) {
        ScriptInterpreter interpreter = made.get(kind);
        if (interpreter == null) {
            interpreter =
                    new ScriptInterpreter(
                            new ServerLibrary(table, watchdog, kind),
                            new InterpreterMemory(settings, dataLimit),
                            watchdog,
                            seeds.getAsLong());
            made.put(kind, interpreter);
        }
        return interpreter;
    }

    /** Drops an interpreter with everything compiled in it, and gives back its memory. */
    void discard(Script.ScriptKind kind) {
        ScriptInterpreter interpreter = made.remove(kind);
        if (interpreter != null) {
            var _ = interpreter.memory.grant(0);
        }
    }

    /** Takes the garbage out of {@link #usedBytes}, where that is quickly done. */
    void collectIfSmall() {
        for (ScriptInterpreter interpreter : made.values()) {
            if (interpreter.lua.meter().usedBytes() <= SMALL_BYTES) {
                interpreter.collect();
            }
        }
    }

    long usedBytes(Script.ScriptKind kind) {
        ScriptInterpreter interpreter = made.get(kind);
        return interpreter == null ? 0 : interpreter.lua.meter().usedBytes();
    }
}
