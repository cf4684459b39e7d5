package dev.olivine.server.frontend.metrics;

import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.telemetry.CommandStats.CallTotals;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.Unit;

import org.HdrHistogram.Histogram;

import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The calls, times and errors of commands. Reading them locks no shard. */
record CommandMetrics(CommandTable table, ServerCounters counters) implements MultiCollector {
    private static final long[] BOUNDS_NANOS = {
        1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };

    @Override
    public MetricSnapshots collect() {
        Map<String, CallTotals> all = table.totals();
        return MetricSnapshots.of(
                counter("olivine_commands", "Calls that ran.", all, CallTotals::calls),
                counter(
                        "olivine_commands_failed",
                        "Calls that ran and gave an error.",
                        all,
                        CallTotals::failed),
                counter(
                        "olivine_commands_rejected",
                        "Requests that were not run.",
                        all,
                        CallTotals::rejected),
                durations(all),
                errors());
    }

    private static CounterSnapshot counter(
            String name,
            String help,
            Map<String, CallTotals> all,
            ToDoubleFunction<CallTotals> figure) {
        CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
        all.forEach(
                (command, totals) ->
                        counter.dataPoint(point("command", command, figure.applyAsDouble(totals))));
        return counter.build();
    }

    private CounterSnapshot errors() {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("olivine_errors").help("Error replies.");
        counters.errors()
                .byOwnCode()
                .forEach(
                        (code, count) ->
                                counter.dataPoint(point("code", code, count.doubleValue())));
        return counter.build();
    }

    private static CounterDataPointSnapshot point(String label, String labelled, double value) {
        return CounterDataPointSnapshot.builder()
                .labels(Labels.of(label, labelled))
                .value(value)
                .build();
    }

    private static HistogramSnapshot durations(Map<String, CallTotals> all) {
        HistogramSnapshot.Builder histogram =
                HistogramSnapshot.builder()
                        .name("olivine_command_seconds")
                        .help("How long calls ran, less any wait for locks, the log or a key.");
        all.forEach(
                (command, totals) -> {
                    Histogram times = totals.times();
                    if (times != null) {
                        histogram.dataPoint(
                                HistogramDataPointSnapshot.builder()
                                        .labels(Labels.of("command", command))
                                        .classicHistogramBuckets(buckets(times))
                                        .sum(Unit.nanosToSeconds(totals.nanos()))
                                        .build());
                    }
                });
        return histogram.build();
    }

    private static ClassicHistogramBuckets buckets(Histogram times) {
        ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
        long counted = 0;
        for (long bound : BOUNDS_NANOS) {
            long upToBound = times.getCountBetweenValues(0, bound);
            buckets.bucket(Unit.nanosToSeconds(bound), upToBound - counted);
            counted = upToBound;
        }
        return buckets.bucket(Double.POSITIVE_INFINITY, times.getTotalCount() - counted).build();
    }
}
