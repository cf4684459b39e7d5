package dev.olivine.server;

import dev.olivine.persistence.log.Log;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.local.LocalClients;
import dev.olivine.server.measure.CollectorPauses;
import dev.olivine.server.measure.Event;
import dev.olivine.server.measure.Phase;
import dev.olivine.server.measure.Spikes;
import dev.olivine.server.metrics.MetricsPort;
import dev.olivine.server.settings.Catalog;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** Starts and stops what watches one server. What nobody has asked for is not even loaded. */
final class Watching {
    private final Dispatch dispatch;
    private final ExecutorService pulseThread;
    private final Spikes spikes;
    private @Nullable MetricsPort port;
    private @Nullable CollectorPauses pauses;

    Watching(Dispatch dispatch, ExecutorService pulseThread) {
        this.pulseThread = pulseThread;
        this.dispatch = dispatch;
        this.spikes = dispatch.instruments().spikes();
        dispatch.engine()
                .log()
                .timeWith(
                        (step, nanos) ->
                                spikes.note(
                                        step == Log.Step.SYNC ? Event.AOF_FSYNC : Event.AOF_WRITE,
                                        nanos));
    }

    /** Comes before the data loads. */
    void open(LocalClients clients, Supplier<Phase> phase) throws IOException {
        if (dispatch.settings().get(Catalog.WATCH.metricsPort) != 0) {
            try {
                port = new MetricsPort(dispatch, clients, phase);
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
    Runnable timing(Event event, Runnable task) {
        return () -> {
            long started = System.nanoTime();
            task.run();
            spikes.note(event, System.nanoTime() - started);
        };
    }

    synchronized void close() {
        dispatch.instruments().close();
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
