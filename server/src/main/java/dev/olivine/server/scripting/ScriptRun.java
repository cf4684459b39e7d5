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

/**
 * One execution of a script. It decides which commands the script may run, and whether it can be
 * killed.
 *
 * <p>Only a busy script can be killed. Its first write and the kill then take this object's
 * monitor. Whichever comes first wins, so a killed script has never written.
 */
final class ScriptRun implements ScriptHost.ScriptRules {
    /** Estimated heap overhead for each effect that waits to be logged. */
    private static final int EFFECT_BYTES = 96;

    private static final int RESERVE_BATCH_BYTES = 64 * 1024;

    /** What a command counts for in Lua's steps, if it is declared FAST and if it is not. */
    private static final int FAST_COMMAND_STEPS = 16;

    private static final int SLOW_COMMAND_STEPS = 1024;

    final ServerCall call;
    final ScriptHost host;
    final Script script;
    final Request request;

    /** The RESP version in which commands reply to the script, as set by {@code redis.setresp}. */
    int protocol = 2;

    private final boolean readOnly;

    /** Whether other clients get BUSY. Until then, no other thread looks at the next two fields. */
    private volatile boolean busy;

    private boolean written;
    private boolean killed;
    private int steps = SLOW_COMMAND_STEPS;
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
        steps = command.has(CommandFlag.FAST) ? FAST_COMMAND_STEPS : SLOW_COMMAND_STEPS;
        if (command.has(CommandFlag.NOSCRIPT) || command.has(CommandFlag.NO_MULTI)) {
            throw CommandException.error("This Valkey command is not allowed from script");
        }
        boolean writes = command.has(CommandFlag.WRITE);
        if (readOnly && command.isPassedOn(asked)) {
            throw CommandException.error("Write commands are not allowed from read-only scripts.");
        } else if (writes) {
            // A script that has begun to write is not stopped half-way by maxmemory.
            host.requireWritable(
                    command.has(CommandFlag.DENYOOM) && script.flags() == null && !written);
            reserveLogMemory(asked.size() + EFFECT_BYTES);
            if (busy) {
                beginWritingUnlessKilled();
            } else {
                written = true;
            }
        }
    }

    /**
     * Returns the work of the latest command in Lua's steps. It is a guess on the high side, so
     * that a kill does not wait for many commands that each take long.
     */
    int commandSteps() {
        return steps;
    }

    boolean isBusy() {
        return busy;
    }

    void becomeBusy() {
        busy = true;
    }

    synchronized boolean hasWritten() {
        return written;
    }

    /**
     * Kills a busy script, or returns false if it has already written. Any thread may call this.
     */
    synchronized boolean kill() {
        killed = !written;
        return killed;
    }

    synchronized boolean isKilled() {
        return killed;
    }

    String killMessage() {
        return "Script killed by user with " + script.kind() + " KILL.";
    }

    private synchronized void beginWritingUnlessKilled() {
        if (killed) {
            throw CommandException.error(killMessage());
        }
        written = true;
    }

    /** Reserves log memory in batches, since a script's effects pile up in memory until it ends. */
    private void reserveLogMemory(long bytes) {
        if (unreservedBytes + bytes >= RESERVE_BATCH_BYTES) {
            if (!call.memory().tryRequireForLog(unreservedBytes + bytes)) {
                throw new CommandException(
                        "OOM a script's writes wait in memory until it ends, and there is no room"
                                + " for more; split the work among several calls");
            }
            unreservedBytes = 0;
        } else {
            unreservedBytes += bytes;
        }
    }
}
