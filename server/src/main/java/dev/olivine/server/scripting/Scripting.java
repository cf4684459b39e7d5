package dev.olivine.server.scripting;

import static dev.olivine.server.session.ServerCounters.Counter.EVICTED_SCRIPTS;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongSupplier;

/** One server's scripts and functions. */
public final class Scripting implements AutoCloseable {
    /** For INFO. The interpreters' bytes are native memory. */
    public record Usage(
            long evalBytes,
            long functionBytes,
            int scripts,
            long scriptBytes,
            int libraries,
            long libraryBytes,
            int functions) {}

    private final Keyspace keyspace;
    private final BusyScriptWatchdog supervisor;
    private final Interpreters interpreters;
    private final ScriptCache cache;
    private final CompiledLibraries libraries;

    /** Adds its commands to the dispatch's table. */
    public Scripting(ServerContext context, ThreadFactory threads, LongSupplier seeds) {
        CommandTable table = context.table();
        keyspace = context.engine().keyspace();
        supervisor = new BusyScriptWatchdog(context.settings(), threads);
        interpreters = new Interpreters(context.settings(), table, supervisor, seeds);
        cache = new ScriptCache(interpreters, context.counters().of(EVICTED_SCRIPTS));
        libraries = new CompiledLibraries(keyspace, interpreters);
        table.add(new EvalCommands(interpreters, cache, libraries).family());
        table.add(new ScriptCommands(cache, supervisor).family(table));
        table.add(new LibraryCommands(keyspace, libraries).family());
        table.add(new FunctionCommands(keyspace, libraries, supervisor).family(table));
    }

    /** Every shard must be locked. */
    public Usage usage() {
        try {
            libraries.catchUp();
        } catch (CommandException e) {
            // Without Lua, the libraries are kept but have no functions.
        }
        return new Usage(
                interpreters.usedBytes(Script.Kind.SCRIPT),
                interpreters.usedBytes(Script.Kind.FUNCTION),
                cache.size(),
                cache.bytes(),
                keyspace.libraries().size(),
                keyspace.libraries().stream().mapToLong(Bytes::length).sum(),
                libraries.functionCount());
    }

    /**
     * Before a shutdown, waits for the running script, and ends it if it becomes busy. So it does
     * with later ones, until {@link #resume}.
     *
     * @param saves whether a snapshot is to be saved
     * @throws IOException if so and the script has written: the snapshot would hold half its writes
     */
    public void prepareToStop(boolean saves) throws IOException {
        supervisor.beginShutdown();
        ScriptRun run = supervisor.awaitBusy();
        if (run != null && !supervisor.killForShutdown(run)) {
            if (saves) {
                throw new IOException(
                        "a busy script has written; wait for it, or use SHUTDOWN NOSAVE");
            }
            supervisor.stop();
        }
    }

    /** Follows {@link #prepareToStop} if the shutdown fails. */
    public void resume() {
        supervisor.cancelShutdown();
    }

    /** From now on a script that is busy is ended, and what it has written is never kept. */
    public void stop() {
        supervisor.stop();
    }

    /** Frees the native memory. No client may be left. */
    @Override
    public void close() {
        supervisor.close();
        interpreters.close();
    }
}
