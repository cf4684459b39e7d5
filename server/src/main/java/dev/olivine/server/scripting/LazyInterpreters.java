package dev.olivine.server.scripting;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.scripting.lua.Lua;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;

/** Creates each interpreter on first use, so a server that runs no script loads no native code. */
final class LazyInterpreters implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LazyInterpreters.class);

    private final Map<Script.ScriptKind, Interpreter> made = new EnumMap<>(Script.ScriptKind.class);
    private final Settings settings;
    private final CommandTable table;
    private final BusyScriptWatchdog watchdog;
    private final LongSupplier seeds;
    private String failure = "";

    LazyInterpreters(
            Settings settings,
            CommandTable table,
            BusyScriptWatchdog watchdog,
            LongSupplier seeds) {
        this.settings = settings;
        this.table = table;
        this.watchdog = watchdog;
        this.seeds = seeds;
    }

    Interpreter of(Script.ScriptKind kind) {
        Interpreter interpreter = made.get(kind);
        if (interpreter == null) {
            interpreter =
                    new Interpreter(
                            open(),
                            new ServerLibrary(table, watchdog, kind),
                            watchdog,
                            seeds.getAsLong());
            made.put(kind, interpreter);
        }
        return interpreter;
    }

    /** Closes an interpreter, which frees everything compiled in it. */
    void discard(Script.ScriptKind kind) {
        Interpreter interpreter = made.remove(kind);
        if (interpreter != null) {
            interpreter.close();
        }
    }

    long usedBytes(Script.ScriptKind kind) {
        Interpreter interpreter = made.get(kind);
        return interpreter == null ? 0 : interpreter.lua.usedBytes();
    }

    long maxBytes() {
        return settings.get(SettingCatalog.LUA_MAX_MEMORY);
    }

    @Override
    public void close() {
        made.values().forEach(Interpreter::close);
        made.clear();
    }

    private Lua open() {
        if (failure.isEmpty()) {
            try {
                return Lua.open(this::maxBytes);
            } catch (LinkageError e) {
                Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
                failure =
                        "scripts cannot run, because Lua's native library did not load: "
                                + cause.getMessage();
                LOG.warn("{}", failure);
            }
        }
        throw CommandException.error(failure);
    }
}
