package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.ScriptFlag.ALLOW_OOM;
import static dev.olivine.server.scripting.ScriptFlag.NO_WRITES;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.ScriptHost;
import dev.olivine.server.dispatch.api.ServerCall;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One execution of a script. It decides which commands the script may run, and whether it can be
 * killed.
 *
 * <p>The script's first write and a kill from another thread race on one atomic state. Whichever
 * comes first wins, so a killed script has never written.
 */
final class ScriptRun implements ScriptHost.ScriptRules {
    /** Estimated heap overhead for each effect that waits to be logged. */
    private static final int EFFECT_BYTES = 96;

    private static final int RESERVE_BATCH_BYTES = 64 * 1024;

    private enum RunState {
        CLEAN,
        WRITING,
        KILLED
    }

    final ServerCall call;
    final ScriptHost host;
    final Script script;
    final Request request;

    /**
     * Completes with true when other clients start to get BUSY, or false if the script ends first.
     */
    final CompletableFuture<Boolean> busy = new CompletableFuture<>();

    /** The RESP version in which commands reply to the script, as set by {@code redis.setresp}. */
    int protocol = 2;

    private final boolean readOnly;
    private final AtomicReference<RunState> state = new AtomicReference<>(RunState.CLEAN);
    private long unreservedBytes;

    /** Throws if a script with these flags may not start now. */
    ScriptRun(ServerCall call, Script script, boolean readOnlyCommand) {
        this.call = call;
        this.host = call.scriptHost();
        this.script = script;
        this.request = call.request();
        this.readOnly = readOnlyCommand || script.has(NO_WRITES);
        RequestRoute route = call.route();
        if (route.isClustered()) {
            if (script.has(ScriptFlag.NO_CLUSTER)) {
                throw CommandException.error(
                        "Can not run script on cluster, 'no-cluster' flag is set.");
            }
            route.beginScript(
                    script.flags() != null && !script.has(ScriptFlag.ALLOW_CROSS_SLOT_KEYS));
        }
        if (!script.has(ScriptFlag.ALLOW_STALE)) {
            host.requireFresh();
        }
        if (script.flags() != null && !script.has(NO_WRITES)) {
            if (readOnlyCommand) {
                throw CommandException.error(
                        "Can not execute a script with write flag using *_ro command.");
            }
            host.requireWritable(!script.has(ALLOW_OOM));
        }
    }

    @Override
    public void admit(Command command, Request asked) {
        Set<CommandFlag> flags = command.flags();
        if (flags.contains(CommandFlag.NOSCRIPT) || flags.contains(CommandFlag.NO_MULTI)) {
            throw CommandException.error("This Valkey command is not allowed from script");
        }
        boolean writes = flags.contains(CommandFlag.WRITE);
        if (readOnly && command.isPassedOn(asked)) {
            throw CommandException.error("Write commands are not allowed from read-only scripts.");
        } else if (writes) {
            // A script that has begun to write is not stopped half-way by maxmemory.
            host.requireWritable(
                    flags.contains(CommandFlag.DENYOOM) && script.flags() == null && !hasWritten());
            reserveLogMemory(asked.size() + EFFECT_BYTES);
            if (!hasWritten() && !state.compareAndSet(RunState.CLEAN, RunState.WRITING)) {
                throw CommandException.error(killMessage());
            }
        }
    }

    boolean hasWritten() {
        return state.get() == RunState.WRITING;
    }

    /** Kills the script, or returns false if it has already written. Any thread may call this. */
    boolean kill() {
        return state.compareAndExchange(RunState.CLEAN, RunState.KILLED) != RunState.WRITING;
    }

    boolean isKilled() {
        return state.get() == RunState.KILLED;
    }

    String killMessage() {
        return "Script killed by user with " + script.kind() + " KILL.";
    }

    /** Reserves log memory in batches, since a script's effects pile up in memory until it ends. */
    private void reserveLogMemory(long bytes) {
        if (unreservedBytes + bytes >= RESERVE_BATCH_BYTES) {
            call.memory().requireForLog(unreservedBytes + bytes);
            unreservedBytes = 0;
        } else {
            unreservedBytes += bytes;
        }
    }
}
