package dev.olivine.server.scripting;

import static dev.olivine.server.session.ServerCounters.Counter.EVICTED_SCRIPTS;

import dev.olivine.lua.vm.Lua;
import dev.olivine.server.commands.info.ScriptingUsage;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.util.function.LongSupplier;

/** The entry point to one server's scripting: it creates the parts and registers their commands. */
public final class Scripting {
    private final Keyspace keyspace;
    private final BusyScriptWatchdog watchdog;
    private final LazyInterpreters interpreters;
    private final ScriptCache cache;
    private final CompiledLibraries libraries;

    /** Creates the scripting parts, and adds their commands to the context's command table. */
    public Scripting(
            Keyspace keyspace,
            DataLimit dataLimit,
            CommandTable table,
            Settings settings,
            ServerCounters counters,
            LongSupplier seeds) {

        this.keyspace = keyspace;
        watchdog = new BusyScriptWatchdog(settings);
        interpreters = new LazyInterpreters(settings, dataLimit, table, watchdog, seeds);
        cache = new ScriptCache(interpreters, counters.of(EVICTED_SCRIPTS));
        libraries = new CompiledLibraries(keyspace, interpreters);
        table.add(new EvalCommands(interpreters, cache, libraries).family());
        table.add(new ScriptCommands(cache, watchdog).family(table));
        table.add(new LibraryCommands(keyspace, libraries).family());
        table.add(new FunctionCommands(keyspace, libraries, watchdog).family(table));
    }

    /**
     * Returns whether the calling thread's stack has room for a script. An overflow in the middle
     * of one of its commands would stop the server, and a script needs far more stack than a
     * command.
     */
    public static boolean hasStackForScript() {
        return Lua.hasStackToBegin();
    }

    /** Returns the figures for INFO. The caller must hold the locks of all shards. */
    public ScriptingUsage usage() {
        // A script can ask for INFO too, and no other Lua may run in the middle of its command.
        if (watchdog.current() == null) {
            libraries.refresh();
            interpreters.collectIfSmall();
        }
        return new ScriptingUsage(
                interpreters.usedBytes(Script.ScriptKind.SCRIPT),
                interpreters.usedBytes(Script.ScriptKind.FUNCTION),
                cache.size(),
                cache.bytes(),
                keyspace.libraries().size(),
                keyspace.libraries().stream().mapToLong(Bytes::length).sum(),
                libraries.functionCount());
    }

    /**
     * Waits for the running script before a shutdown, and ends it if it becomes busy. Later scripts
     * are treated the same way until {@link #resume}.
     *
     * @param saves whether the shutdown will save a snapshot
     * @throws IOException if it will and the script has written, because the snapshot would hold
     *     half of its writes
     */
    public void prepareToStop(boolean saves) throws IOException {
        watchdog.beginShutdown();
        ScriptRun run = watchdog.awaitBusy();
        if (run != null && !watchdog.killForShutdown(run)) {
            if (saves) {
                throw new IOException(
                        "a busy script has written; wait for it, or use SHUTDOWN NOSAVE");
            }
            watchdog.stop();
        }
    }

    /** Undoes {@link #prepareToStop} after a failed shutdown. */
    public void resume() {
        watchdog.cancelShutdown();
    }

    /** From now on, ends any script that becomes busy and discards its writes. */
    public void stop() {
        watchdog.stop();
    }
}
