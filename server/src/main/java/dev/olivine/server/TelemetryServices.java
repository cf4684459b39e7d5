package dev.olivine.server;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.commands.info.ServerStatistics;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.frontend.embedded.LocalClients;
import dev.olivine.server.frontend.metrics.MetricsPort;
import dev.olivine.server.telemetry.CollectorPauses;
import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.server.telemetry.LatencySpikes;
import dev.olivine.server.telemetry.Readiness;
import dev.olivine.server.telemetry.Telemetry;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** Starts and stops what watches one server. What nobody has asked for is not even loaded. */
final class TelemetryServices {
    private final FrontendServices server;
    private final CommandTable table;
    private final Telemetry telemetry;
    private final ExecutorService clockThread;
    private final LatencySpikes spikes;
    private final ServerStatistics statistics;
    private @Nullable MetricsPort port;
    private @Nullable CollectorPauses pauses;

    TelemetryServices(
            FrontendServices server,
            CommandTable table,
            Telemetry telemetry,
            ServerStatistics statistics,
            ExecutorService clockThread) {
        this.statistics = statistics;
        this.clockThread = clockThread;
        this.server = server;
        this.table = table;
        this.telemetry = telemetry;
        this.spikes = telemetry.spikes();
        server.log()
                .timeWith(
                        (step, nanos) ->
                                note(
                                        step == EffectLog.DiskStep.SYNC
                                                ? LatencyEvent.AOF_FSYNC
                                                : LatencyEvent.AOF_WRITE,
                                        nanos));
    }

    /**
     * Opens the metrics port. It comes before the data loads, so that probes are answered
     * meanwhile.
     */
    void open(LocalClients clients, Supplier<Readiness> readiness) throws IOException {
        if (server.settings().get(SettingCatalog.TELEMETRY.metricsPort) != 0) {
            try {
                port = new MetricsPort(server, table, spikes, clients, readiness);
            } catch (NoClassDefFoundError e) {
                throw new IOException(
                        "metrics-port needs Prometheus's client on the class path; see"
                                + " docs/operate/monitoring.md",
                        e);
            }
        }
        followSettings();
    }

    /** Begins to note the collector's pauses once a setting asks for that. A timer calls it. */
    synchronized void followSettings() {
        if (pauses == null && spikes.isWatched()) {
            pauses = new CollectorPauses(spikes);
        }
    }

    /** Returns a task that also notes how long it took. */
    Runnable timing(LatencyEvent event, Runnable task) {
        return () -> {
            long started = System.nanoTime();
            task.run();
            note(event, System.nanoTime() - started);
        };
    }

    private void note(LatencyEvent event, long nanos) {
        spikes.note(event, nanos);
        statistics.note(event, nanos);
    }

    synchronized void close() {
        telemetry.close();
        clockThread.close();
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
