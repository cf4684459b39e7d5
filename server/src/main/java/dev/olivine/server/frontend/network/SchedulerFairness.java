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
 * <p>Virtual threads are not time-sliced, and a carrier takes those that a platform thread has
 * woken (the log's writer, say, or a pruner that held a shard) only when its own queue is empty.
 * Under load it never is: a client keeps its socket full, or the poller keeps finding input.
 * Yielding alone does not help, since a thread that yields goes back into that queue.
 *
 * <p>So every few milliseconds of activity, a probe is started from a platform thread. If it has
 * not run soon after, connections stop between rounds until it has. That empties the carriers'
 * queues. While a carrier is free, nobody waits.
 */
final class SchedulerFairness implements AutoCloseable {
    private static final long PROBE_EVERY_NANOS = 4_000_000;
    private static final long PATIENCE_NANOS = 2_000_000;
    private static final long PAUSE_MICROS = 20;

    private static final class Probe {
        final long startedNanos;
        final CompletableFuture<Boolean> ran = new CompletableFuture<>();
        volatile boolean late;

        Probe(long startedNanos) {
            this.startedNanos = startedNanos;
        }
    }

    private final ScheduledExecutorService outside;
    private final AtomicReference<Probe> latest =
            new AtomicReference<>(new Probe(System.nanoTime()));

    /** A hint, so it needs no synchronization. */
    private long lastClient;

    SchedulerFairness(ThreadFactory threads) {
        outside = Executors.newSingleThreadScheduledExecutor(threads);
        latest.get().ran.complete(true);
    }

    /** For a connection between two rounds of requests: lets the others have theirs. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    void giveWay(long client) {
        if (lastClient != client) {
            lastClient = client;
            // By the time the others have run, the next request is often there, and reading it need
            // not
            // park. A lone client would only be delayed.
            Thread.yield();
        }
        Probe probe = latest.get();
        long now = System.nanoTime();
        long age = now - probe.startedNanos;
        if (age > PATIENCE_NANOS && !probe.ran.isDone()) {
            probe.late = true;
            probe.ran.join();
        } else if (age > PROBE_EVERY_NANOS) {
            Probe next = new Probe(now);
            if (latest.compareAndSet(probe, next)) {
                outside.execute(
                        () -> Thread.ofVirtual().name("olivine-probe").start(() -> run(next)));
            }
        }
    }

    private void run(Probe probe) {
        if (probe.late) {
            // The carrier may have taken this thread ahead of the others that wait. Parking lets it
            // find them. It is not a timed park, which can hang before JDK 25.0.3.
            CompletableFuture<Boolean> paused = new CompletableFuture<>();
            var _ =
                    outside.schedule(
                            () -> paused.complete(true), PAUSE_MICROS, TimeUnit.MICROSECONDS);
            paused.join();
        }
        probe.ran.complete(true);
    }

    /** Call it when no connection is left. */
    @Override
    public void close() {
        outside.close();
    }
}
