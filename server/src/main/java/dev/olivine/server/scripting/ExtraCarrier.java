package dev.olivine.server.scripting;

import jdk.management.VirtualThreadSchedulerMXBean;

import org.jspecify.annotations.Nullable;

import java.lang.management.ManagementFactory;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Adds a carrier thread to the JVM's virtual-thread scheduler while a script runs for long.
 *
 * <p>Native code pins its carrier. If that were the only one, no other client could be told BUSY or
 * send SCRIPT KILL. A timer adds a carrier when it sees the same script on two ticks in a row, and
 * removes it afterwards. Until {@link #close}, only the timer's thread touches the plain fields.
 */
final class ExtraCarrier implements AutoCloseable {
    private static final long TICK_MILLIS = 50;

    private final ThreadFactory threads;
    private final Supplier<@Nullable ScriptRun> running;
    private volatile @Nullable ScheduledExecutorService timer;
    private @Nullable ScriptRun seen;
    private boolean added;

    ExtraCarrier(ThreadFactory threads, Supplier<@Nullable ScriptRun> running) {
        this.threads = threads;
        this.running = running;
    }

    /**
     * Starts the timer if it is not running. Callers hold every shard lock, so they cannot race.
     */
    void watch() {
        if (timer == null) {
            ScheduledExecutorService started = Executors.newSingleThreadScheduledExecutor(threads);
            var _ =
                    started.scheduleWithFixedDelay(
                            this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
            timer = started;
        }
    }

    @Override
    public void close() {
        ScheduledExecutorService started = timer;
        if (started != null) {
            started.close();
            setAdded(false);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void tick() {
        ScriptRun run = running.get();
        setAdded(run != null && run == seen);
        seen = run;
        if (added) {
            // The scheduler starts a carrier only when a task arrives in an empty queue. The
            // submitting thread determines the queue, so submit from a new thread each time.
            threads.newThread(() -> Thread.startVirtualThread(() -> {})).start();
        }
    }

    private void setAdded(boolean wanted) {
        if (wanted != added) {
            var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
            // The scheduler is shared by all the servers in this JVM.
            synchronized (ExtraCarrier.class) {
                scheduler.setParallelism(
                        Math.max(1, scheduler.getParallelism() + (wanted ? 1 : -1)));
            }
            added = wanted;
        }
    }
}
