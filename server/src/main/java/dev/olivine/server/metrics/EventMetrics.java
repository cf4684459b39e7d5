package dev.olivine.server.metrics;

import dev.olivine.server.measure.Event;

import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Unit;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** A histogram for each event that is not a command. */
final class EventMetrics implements ObjLongConsumer<Event> {
    private static final double[] BOUNDS = {
        0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10
    };

    private final Map<Event, Histogram> histograms = new EnumMap<>(Event.class);

    EventMetrics(PrometheusRegistry registry) {
        add(Event.AOF_WRITE, "Writes to the append-only log.", registry);
        add(Event.AOF_FSYNC, "Syncs of the append-only log.", registry);
        add(Event.EXPIRE_CYCLE, "Rounds of removing due keys.", registry);
        add(Event.EVICTION_CYCLE, "Rounds of making room in the background.", registry);
        add(Event.GC_PAUSE, "Pauses of the JVM's collector, in whole milliseconds.", registry);
    }

    @Override
    public void accept(Event event, long nanos) {
        Histogram histogram = histograms.get(event);
        if (histogram != null) {
            histogram.observe(Unit.nanosToSeconds(nanos));
        }
    }

    private void add(Event event, String help, PrometheusRegistry registry) {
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
