package dev.olivine.server;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.frontend.metrics.MetricsPort;
import dev.olivine.server.telemetry.CollectorPauses;
import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.server.telemetry.LatencySpikes;
import dev.olivine.server.telemetry.Readiness;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** Starts and stops what watches one server. What nobody has asked for is not even loaded. */
final class TelemetryServices {
    private final ServerContext context;
    private final ExecutorService pulseThread;
    private final LatencySpikes spikes;
    private @Nullable MetricsPort port;
    private @Nullable CollectorPauses pauses;

    TelemetryServices(ServerContext context, ExecutorService pulseThread) {
        this.pulseThread = pulseThread;
        this.context = context;
        this.spikes = context.telemetry().spikes();
        context.engine()
                .log()
                .timeWith(
                        (step, nanos) ->
                                spikes.note(
                                        step == EffectLog.Step.SYNC
                                                ? LatencyEvent.AOF_FSYNC
                                                : LatencyEvent.AOF_WRITE,
                                        nanos));
    }

    /** Comes before the data loads. */
    void open(LocalClients clients, Supplier<Readiness> phase) throws IOException {
        if (context.settings().get(SettingCatalog.TELEMETRY.metricsPort) != 0) {
            try {
                port = new MetricsPort(context, clients, phase);
            } catch (NoClassDefFoundError e) {
                throw new IOException(
                        "metrics-port needs Prometheus's client on the class path; see"
                                + " docs/operating.md",
                        e);
            }
        }
        followSettings();
    }

    /** Call it now and then. */
    synchronized void followSettings() {
        if (pauses == null && spikes.isWatched()) {
            pauses = new CollectorPauses(spikes);
        }
    }

    /** A task that also notes how long it took. */
    Runnable timing(LatencyEvent event, Runnable task) {
        return () -> {
            long started = System.nanoTime();
            task.run();
            spikes.note(event, System.nanoTime() - started);
        };
    }

    synchronized void close() {
        context.telemetry().close();
        pulseThread.close();
        if (pauses != null) {
            pauses.close();
            pauses = null;
        }
        if (port != null) {
            port.close();
            port = null;
        }
    }
}
