package dev.olivine.server;

import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ExpiryPruner;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.frontend.network.ConnectionManager;
import dev.olivine.server.telemetry.LatencyEvent;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs a server's periodic work. A task that fails stops the server. */
final class ServerTimers implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(ConnectionManager.TICK_MILLIS);

    private final ScheduledExecutorService executor;
    private final Consumer<Throwable> abort;

    ServerTimers(boolean hasConnections, ThreadFactory threads, Consumer<Throwable> abort) {
        // Pruning and making room may each wait for the log, and no connection must wait for them.
        this.executor = Executors.newScheduledThreadPool(hasConnections ? 3 : 1, threads);
        this.abort = abort;
    }

    /** Begins to expire and to evict keys. */
    void maintain(Engine engine, BooleanSupplier activeExpiry, TelemetryServices telemetry) {
        ExpiryPruner pruner = new ExpiryPruner(engine);
        // What fell due while the server was down goes before any client can count it.
        pruner.prune(Duration.ofDays(1));
        every(
                ExpiryPruner.PERIOD,
                telemetry.timing(
                        LatencyEvent.EXPIRE_CYCLE,
                        () -> {
                            if (activeExpiry.getAsBoolean()) {
                                pruner.prune(ExpiryPruner.BUDGET);
                            } else {
                                engine.keyspace()
                                        .tick(); // The uses of keys are recorded by this clock.
                            }
                        }));
        // Evicts what no writer will: the write that crossed the limit, and the excess over a
        // lowered one.
        MemoryReclaimer reclaimer = new MemoryReclaimer(engine, new UnitOfWork(engine));
        every(
                ExpiryPruner.PERIOD,
                telemetry.timing(LatencyEvent.EVICTION_CYCLE, () -> reclaimer.makeRoom(0)));
    }

    void everyTick(Runnable task) {
        every(TICK, task);
    }

    private void every(Duration period, Runnable task) {
        Runnable guarded =
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException | Error e) {
                        abort.accept(e);
                    }
                };
        var _ =
                executor.scheduleWithFixedDelay(
                        guarded, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        executor.close();
    }
}
