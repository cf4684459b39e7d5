package dev.olivine.server.scripting;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.keyspace.BusyScriptGate;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Tracks the running script, and handles {@code busy-reply-threshold}, SCRIPT KILL and shutdown.
 *
 * <p>A script starts with every shard locked, so other clients simply wait. Its thread polls {@link
 * #mustStop}. Once the threshold has passed the script becomes <em>busy</em>: it exchanges its
 * locks for the {@link dev.olivine.storage.keyspace.BusyScriptGate}, so that other clients get a
 * BUSY error and can kill it.
 *
 * <p>Only a script that has not written can be killed. A shutdown without a save may also
 * <em>abandon</em> one that has, in which case none of its writes is kept.
 *
 * <p>Other threads read the volatile and atomic fields. The plain fields belong to the script's
 * thread. The monitor of a {@link ScriptRun} keeps it from ending while FUNCTION STATS reads it.
 */
final class BusyScriptWatchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BusyScriptWatchdog.class);

    private final Settings settings;
    private final ExtraCarrier extraCarrier;
    private volatile @Nullable ScriptRun current;
    private volatile boolean stopping;

    /** The shutdowns that have begun and not failed. */
    private final AtomicInteger shutdowns = new AtomicInteger();

    /**
     * Set once a shutdown meets a busy script. No new script starts, since its client may retry.
     */
    private volatile boolean refusing;

    /**
     * When the script first polled. A clock read costs as much as a command, so short scripts skip
     * it.
     */
    private volatile long startedNanos;

    private boolean timed;
    private boolean abandoned;

    BusyScriptWatchdog(Settings settings, ThreadFactory threads) {
        this.settings = settings;
        this.extraCarrier = new ExtraCarrier(threads, () -> current);
    }

    @Nullable ScriptRun current() {
        return current;
    }

    long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
    }

    /** Registers a script as running, or throws if a shutdown forbids it to start. */
    void begin(ScriptRun run) {
        if (refusing && shutdowns.get() > 0) {
            throw CommandException.error("the server is shutting down, and starts no script");
        }
        extraCarrier.watch();
        timed = false;
        current = run;
    }

    /** Returns whether the running script must stop. The script's own thread polls this. */
    boolean mustStop() {
        ScriptRun run = Objects.requireNonNull(current);
        if (!timed) {
            timed = true;
            startedNanos = System.nanoTime();
        } else if (!run.busy.isDone()) {
            if (elapsedMillis() >= settings.get(SettingCatalog.BUSY_REPLY_THRESHOLD)) {
                becomeBusy(run);
            }
        } else if (shutdowns.get() > 0 && !killForShutdown(run) && stopping) {
            abandoned = true;
        }
        return abandoned || run.isKilled();
    }

    void end(ScriptRun run) {
        current = null;
        if (run.busy.complete(false)) {
            return;
        }
        synchronized (run) {
            BusyScriptGate.open(run.call.keyspace(), abandoned);
        }
        if (abandoned) {
            LOG.warn(
                    "Stopped the script {} half-way. None of its writes is kept",
                    run.script.name());
            // The rest of a transaction or a pipeline must not be acknowledged either.
            run.call.session().replyMode().replyToNone();
            run.call.session().closing().afterReply();
        }
    }

    /**
     * Runs SCRIPT KILL or FUNCTION KILL. As in Valkey, it first waits for the script to become
     * busy.
     */
    void kill(ServerCall call, Script.ScriptKind kind) {
        ScriptRun run = awaitBusy();
        if (run == null && !call.inTransaction()) {
            run = awaitStarting(call.keyspace());
        }
        if (run == null) {
            throw new CommandException("NOTBUSY No scripts in execution right now.");
        } else if (!run.hasWritten() && run.script.kind() != kind) {
            throw busy(run);
        } else if (!run.kill()) {
            throw new CommandException(
                    "UNKILLABLE Sorry the script already executed write commands against the"
                        + " dataset. You can either wait the script termination or kill the server"
                        + " in a hard way using the SHUTDOWN NOSAVE command.");
        }
        call.reply().ok();
    }

    /**
     * Passes the busy function to a viewer, during which it cannot end. Returns false if there is
     * none.
     */
    boolean describeBusyFunction(Consumer<ScriptRun> viewer) {
        ScriptRun run = awaitBusy();
        if (run == null) {
            return false;
        } else if (run.script.kind() != Script.ScriptKind.FUNCTION) {
            throw busy(run);
        }
        synchronized (run) {
            boolean running = run.equals(current);
            if (running) {
                viewer.accept(run);
            }
            return running;
        }
    }

    /** Waits until the running script is busy, and returns it. Returns null if it ends first. */
    @Nullable ScriptRun awaitBusy() {
        ScriptRun run = current;
        return run != null && run.busy.join() ? run : null;
    }

    /** Until {@link #cancelShutdown}, a script that is busy and has not written is killed. */
    void beginShutdown() {
        shutdowns.incrementAndGet();
    }

    void cancelShutdown() {
        if (shutdowns.decrementAndGet() == 0) {
            refusing = false;
        }
    }

    /**
     * Kills a busy script and refuses new ones. Returns false if the script has already written.
     */
    boolean killForShutdown(ScriptRun run) {
        refusing = true;
        return run.kill();
    }

    /** From now on, ends any script that becomes busy, even if it has written. */
    void stop() {
        beginShutdown();
        stopping = true;
    }

    @Override
    public void close() {
        extraCarrier.close();
    }

    /**
     * Waits for a script that holds the shard locks but has not started, as while Lua first loads.
     * Returns it if it becomes busy, and otherwise null.
     */
    private @Nullable ScriptRun awaitStarting(LockedKeyspace idle) {
        try {
            idle.lock(1);
            idle.unlock();
            return null;
        } catch (CommandException busy) {
            return awaitBusy();
        }
    }

    private void becomeBusy(ScriptRun run) {
        LOG.warn(
                "The script {} has run for {} ms. Other clients get BUSY until it ends or is"
                        + " killed",
                run.script.name(),
                elapsedMillis());
        BusyScriptGate.close(run.call.keyspace(), busy(run));
        run.busy.complete(true);
    }

    private static CommandException busy(ScriptRun run) {
        return new CommandException(
                "BUSY Valkey is busy running a script. You can only call "
                        + run.script.kind()
                        + " KILL or SHUTDOWN NOSAVE.");
    }
}
