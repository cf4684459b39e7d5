package dev.olivine.server.frontend.metrics;

import dev.olivine.server.telemetry.LatencyEvent;

import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Unit;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** A Prometheus histogram for each {@link LatencyEvent} other than those for commands. */
final class EventMetrics implements ObjLongConsumer<LatencyEvent> {
    private static final double[] BOUNDS = {
        0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10
    };

    private final Map<LatencyEvent, Histogram> histograms = new EnumMap<>(LatencyEvent.class);

    EventMetrics(PrometheusRegistry registry) {
        add(LatencyEvent.AOF_WRITE, "Writes to the append-only log.", registry);
        add(LatencyEvent.AOF_FSYNC, "Syncs of the append-only log.", registry);
        add(LatencyEvent.EXPIRE_CYCLE, "Rounds of removing due keys.", registry);
        add(LatencyEvent.EVICTION_CYCLE, "Rounds of making room in the background.", registry);
        add(
                LatencyEvent.GC_PAUSE,
                "Pauses of the JVM's collector, in whole milliseconds.",
                registry);
    }

    @Override
    public void accept(LatencyEvent event, long nanos) {
        Histogram histogram = histograms.get(event);
        if (histogram != null) {
            histogram.observe(Unit.nanosToSeconds(nanos));
        }
    }

    private void add(LatencyEvent event, String help, PrometheusRegistry registry) {
        histograms.put(
                event,
                Histogram.builder()
                        .name("olivine_" + event.name().toLowerCase(Locale.ROOT) + "_seconds")
                        .help(help)
                        .classicOnly()
                        .classicUpperBounds(BOUNDS)
                        .withoutExemplars()
                        .register(registry));
    }
}
