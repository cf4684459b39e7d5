package dev.olivine.server.scripting;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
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
 * Watches the script that is running. Past {@code busy-reply-threshold} the script trades its locks
 * for a {@link dev.olivine.storage.keyspace.BusyScriptGate}, so that other clients are told BUSY
 * and can kill it.
 */
final class BusyScriptWatchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BusyScriptWatchdog.class);

    private final Settings settings;
    private final ExtraCarrier carriers;
    private volatile @Nullable ScriptRun current;
    private volatile boolean stopping;

    /** The shutdowns that have begun and not failed. */
    private final AtomicInteger shutdowns = new AtomicInteger();

    /** A shutdown has met a busy script. Its client may well send the same again. */
    private volatile boolean refusing;

    /** Reading the clock costs as much as a command, so it starts at the script's first pause. */
    private volatile long startedNanos;

    private boolean timed;
    private boolean abandoned;

    BusyScriptWatchdog(Settings settings, ThreadFactory threads) {
        this.settings = settings;
        this.carriers = new ExtraCarrier(threads, () -> current);
    }

    @Nullable ScriptRun current() {
        return current;
    }

    long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
    }

    /** Throws if the script may not start. */
    void begin(ScriptRun run) {
        if (refusing && shutdowns.get() > 0) {
            throw CommandException.error("the server is shutting down, and starts no script");
        }
        carriers.watch();
        timed = false;
        current = run;
    }

    /** For the script's thread, often. */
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
            run.call.session().closeAfterReply();
        }
    }

    /** SCRIPT KILL and FUNCTION KILL. As in Valkey, a script has its time before it is killed. */
    void kill(Call call, Script.Kind kind) {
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

    /** Shows the function that is busy, while its request stands still. False if there is none. */
    boolean describeBusyFunction(Consumer<ScriptRun> viewer) {
        ScriptRun run = awaitBusy();
        if (run == null) {
            return false;
        } else if (run.script.kind() != Script.Kind.FUNCTION) {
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

    /** Waits until the running script is busy, and returns it. Null if it ends before. */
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

    /** Returns false if the script has written. */
    boolean killForShutdown(ScriptRun run) {
        refusing = true;
        return run.kill();
    }

    /** From now on, a script ends when it becomes busy, whatever it has written. */
    void stop() {
        beginShutdown();
        stopping = true;
    }

    @Override
    public void close() {
        carriers.close();
    }

    /** A script may hold its locks and not yet run, as while Lua is first loaded. */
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
