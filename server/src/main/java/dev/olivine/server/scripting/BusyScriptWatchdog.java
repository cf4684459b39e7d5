package dev.olivine.server.scripting;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.SchedulerFairness;
import dev.olivine.storage.keyspace.BusyScriptGate;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Tracks the running script, and handles {@code busy-reply-threshold}, SCRIPT KILL and shutdown.
 *
 * <p>A script starts with every shard locked, so other clients simply wait. Its thread calls {@link
 * #poll}. Once the threshold has passed the script becomes <em>busy</em>: it exchanges its locks
 * for the {@link dev.olivine.storage.keyspace.BusyScriptGate}, so that other clients get a BUSY
 * error and can kill it.
 *
 * <p>Only a script that has not written can be killed. A shutdown without a save may also
 * <em>abandon</em> one that has, in which case none of its writes is kept.
 *
 * <p>Other threads read the volatile and atomic fields. The plain fields belong to the script's
 * thread. The monitor of a {@link ScriptRun} keeps it from ending while FUNCTION STATS reads it.
 */
final class BusyScriptWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(BusyScriptWatchdog.class);

    /** Virtual threads are not time-sliced, so a script gives up its carrier this often. */
    private static final long YIELD_EVERY_NANOS = 2_000_000;

    private static final long AWAIT_STEP_NANOS = 1_000_000;

    private final Settings settings;
    private final SchedulerFairness fairness = new SchedulerFairness();
    private final AtomicReference<@Nullable ScriptRun> current = new AtomicReference<>();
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

    private long yieldedNanos;
    private boolean timed;
    private boolean abandoned;

    BusyScriptWatchdog(Settings settings) {
        this.settings = settings;
    }

    @Nullable ScriptRun current() {
        return current.getAcquire();
    }

    long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
    }

    /** Registers a script as running, or throws if a shutdown forbids it to start. */
    void begin(ScriptRun run) {
        if (refusing && shutdowns.get() > 0) {
            throw CommandException.error("the server is shutting down, and starts no script");
        }
        timed = false;
        current.setRelease(run);
    }

    /**
     * Lets other threads run, and throws a {@link ScriptStoppedException} if the running script
     * must stop. The interpreter's thread calls it, also while it compiles or loads a library.
     */
    void poll() {
        long now = System.nanoTime();
        ScriptRun run = current();
        if (!timed) {
            timed = true;
            startedNanos = now;
            yieldedNanos = now;
        } else if (now - yieldedNanos > YIELD_EVERY_NANOS && Thread.currentThread().isVirtual()) {
            fairness.yieldIfAnyWaits(now);
            yieldedNanos = System.nanoTime();
        }
        if (run == null) {
            return;
        } else if (run.isBusy()) {
            stopIfAsked(run);
        } else if (TimeUnit.NANOSECONDS.toMillis(now - startedNanos)
                >= settings.get(SettingCatalog.BUSY_REPLY_THRESHOLD)) {
            becomeBusy(run);
        }
    }

    void end(ScriptRun run) {
        current.setRelease(null);
        if (!run.isBusy()) {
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
            boolean running = run.equals(current());
            if (running) {
                viewer.accept(run);
            }
            return running;
        }
    }

    /** Waits until the running script is busy, and returns it. Returns null if it ends first. */
    @Nullable ScriptRun awaitBusy() {
        ScriptRun run = current();
        // Looking again and again spares every script the cost of announcing its end.
        while (run != null && !run.isBusy() && run.equals(current())) {
            LockSupport.parkNanos(AWAIT_STEP_NANOS);
        }
        return run != null && run.isBusy() ? run : null;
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

    private void stopIfAsked(ScriptRun run) {
        if (shutdowns.get() > 0 && !killForShutdown(run) && stopping) {
            abandoned = true;
            throw new ScriptStoppedException(
                    "the server is shutting down, and stopped the script. None of its writes is"
                            + " kept.");
        } else if (run.isKilled()) {
            throw new ScriptStoppedException(run.killMessage());
        }
    }

    /**
     * Waits for a script that holds the shard locks but has not started, as while it is compiled.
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
        run.becomeBusy();
    }

    private static CommandException busy(ScriptRun run) {
        return new CommandException(
                "BUSY Valkey is busy running a script. You can only call "
                        + run.script.kind()
                        + " KILL or SHUTDOWN NOSAVE.");
    }
}
