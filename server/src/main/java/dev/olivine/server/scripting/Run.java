package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.ScriptFlag.ALLOW_OOM;
import static dev.olivine.server.scripting.ScriptFlag.NO_WRITES;

import dev.olivine.protocol.Request;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Flag;
import dev.olivine.server.command.Route;
import dev.olivine.server.command.ScriptHost;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** One run of a script: what it may do, and whether it can still be killed. */
final class Run implements ScriptHost.Rules {
    /** The objects around one effect. */
    private static final int EFFECT_BYTES = 96;

    private static final int CLAIM_BYTES = 64 * 1024;

    private enum State {
        CLEAN,
        WRITING,
        KILLED
    }

    final Call call;
    final ScriptHost host;
    final Script script;
    final Request request;

    /** Completed with true when others begin to be told BUSY, or false if it ends before. */
    final CompletableFuture<Boolean> busy = new CompletableFuture<>();

    /** The version of RESP in which its commands reply. */
    int protocol = 2;

    private final boolean readOnly;
    private final AtomicReference<State> state = new AtomicReference<>(State.CLEAN);
    private long unclaimedBytes;

    /** Throws if a script with these flags may not start now. */
    Run(Call call, Script script, boolean readOnlyCommand) {
        this.call = call;
        this.host = call.scriptHost();
        this.script = script;
        this.request = call.request();
        this.readOnly = readOnlyCommand || script.has(NO_WRITES);
        Route route = call.route();
        if (route != null) {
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
        Set<Flag> flags = command.flags();
        if (flags.contains(Flag.NOSCRIPT) || flags.contains(Flag.NO_MULTI)) {
            throw CommandException.error("This Valkey command is not allowed from script");
        }
        boolean writes = flags.contains(Flag.WRITE);
        if (readOnly && command.isPassedOn(asked)) {
            throw CommandException.error("Write commands are not allowed from read-only scripts.");
        } else if (writes) {
            // A script that has begun to write is not stopped half-way by maxmemory.
            host.requireWritable(
                    flags.contains(Flag.DENYOOM) && script.flags() == null && !hasWritten());
            claim(asked.size() + EFFECT_BYTES);
            if (!hasWritten() && !state.compareAndSet(State.CLEAN, State.WRITING)) {
                throw CommandException.error(killMessage());
            }
        }
    }

    boolean hasWritten() {
        return state.get() == State.WRITING;
    }

    /** Any thread may call it. Returns false if the script has written. */
    boolean kill() {
        return state.compareAndExchange(State.CLEAN, State.KILLED) != State.WRITING;
    }

    boolean isKilled() {
        return state.get() == State.KILLED;
    }

    String killMessage() {
        return "Script killed by user with " + script.kind() + " KILL.";
    }

    /** Its effects wait in memory until it ends, and a loop can make any number of them. */
    private void claim(long bytes) {
        if (unclaimedBytes + bytes >= CLAIM_BYTES) {
            call.requireLogMemory(unclaimedBytes + bytes);
            unclaimedBytes = 0;
        } else {
            unclaimedBytes += bytes;
        }
    }
}
