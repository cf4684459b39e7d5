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
 * Lends the JVM's virtual threads one more carrier while a script runs long. Native code keeps its
 * carrier, and if that is the only one, nobody could be told BUSY or send SCRIPT KILL.
 */
final class ExtraCarrier implements AutoCloseable {
    private static final long TICK_MILLIS = 50;

    private final ThreadFactory threads;
    private final Supplier<@Nullable ScriptRun> running;
    private volatile @Nullable ScheduledExecutorService timer;
    private @Nullable ScriptRun seen;
    private boolean lent;

    ExtraCarrier(ThreadFactory threads, Supplier<@Nullable ScriptRun> running) {
        this.threads = threads;
        this.running = running;
    }

    /** Starts to watch, unless it does. Only one thread at a time calls it. */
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
            lend(false);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void tick() {
        ScriptRun run = running.get();
        lend(run != null && run == seen);
        seen = run;
        if (lent) {
            // The scheduler makes a carrier only when a task comes to an empty queue. Which queue
            // that is depends on the thread that brings it.
            threads.newThread(() -> Thread.startVirtualThread(() -> {})).start();
        }
    }

    private void lend(boolean wanted) {
        if (wanted != lent) {
            var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
            // The scheduler is shared by all the servers in this JVM.
            synchronized (ExtraCarrier.class) {
                scheduler.setParallelism(
                        Math.max(1, scheduler.getParallelism() + (wanted ? 1 : -1)));
            }
            lent = wanted;
        }
    }
}
