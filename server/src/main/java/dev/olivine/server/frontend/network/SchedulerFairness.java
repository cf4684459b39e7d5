package dev.olivine.server.frontend.network;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Keeps busy connections from starving other virtual threads.
 *
 * <p>Virtual threads are not time-sliced. A virtual thread that a platform thread wakes (the log's
 * writer, for example) goes into the scheduler's shared queue, which a carrier looks at only when
 * its own queue is empty. Under load that never happens, because some client always has input.
 * Yielding does not help, since a thread that yields goes back into its carrier's own queue.
 *
 * <p>So every few milliseconds of activity, a platform thread starts a probe: a virtual thread that
 * goes through the shared queue too. If the probe has not run soon after, connections wait for it
 * between batches of requests. That empties the carriers' own queues, and the starved threads run.
 * While a carrier is idle, the probe runs at once and nobody waits.
 */
final class SchedulerFairness implements AutoCloseable {
    private static final long PROBE_EVERY_NANOS = 4_000_000;
    private static final long PROBE_LATE_NANOS = 2_000_000;
    private static final long PAUSE_MICROS = 20;

    private static final class Probe {
        final long startedNanos;
        final CompletableFuture<Boolean> ran = new CompletableFuture<>();
        volatile boolean late;

        Probe(long startedNanos) {
            this.startedNanos = startedNanos;
        }
    }

    private final ScheduledExecutorService platformThread;
    private final AtomicReference<Probe> latest =
            new AtomicReference<>(new Probe(System.nanoTime()));

    /** The last client to call {@link #yieldIfNeeded}. It is only a hint, so races are harmless. */
    private long lastClient;

    SchedulerFairness(ThreadFactory threads) {
        platformThread = Executors.newSingleThreadScheduledExecutor(threads);
        latest.get().ran.complete(true);
    }

    /** Lets other threads run. A connection calls this between two batches of requests. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    void yieldIfNeeded(long client) {
        if (lastClient != client) {
            lastClient = client;
            // After the others have run, this client's next request has often arrived, so its read
            // need not park. With only one client, yielding would just add delay.
            Thread.yield();
        }
        Probe probe = latest.get();
        long now = System.nanoTime();
        long age = now - probe.startedNanos;
        if (age > PROBE_LATE_NANOS && !probe.ran.isDone()) {
            probe.late = true;
            probe.ran.join();
        } else if (age > PROBE_EVERY_NANOS) {
            Probe next = new Probe(now);
            if (latest.compareAndSet(probe, next)) {
                platformThread.execute(
                        () -> Thread.ofVirtual().name("olivine-probe").start(() -> run(next)));
            }
        }
    }

    private void run(Probe probe) {
        if (probe.late) {
            // The probe may have run ahead of other starved threads, so park briefly to let the
            // carrier reach them. A timed park is avoided because it can hang before JDK 25.0.3.
            CompletableFuture<Boolean> paused = new CompletableFuture<>();
            var _ =
                    platformThread.schedule(
                            () -> paused.complete(true), PAUSE_MICROS, TimeUnit.MICROSECONDS);
            paused.join();
        }
        probe.ran.complete(true);
    }

    /** Stops the platform thread. Call this only when no connection is left. */
    @Override
    public void close() {
        platformThread.close();
    }
}
