package dev.olivine.server.commands.diagnostics;

import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.server.telemetry.LatencySpikes.History;
import dev.olivine.server.telemetry.LatencySpikes.SpikeSample;

import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Formats latency spikes as text for LATENCY GRAPH and LATENCY DOCTOR. */
final class SpikeReports {
    private static final int PAGE_WIDTH = 80;
    private static final int BAR_WIDTH = 50;

    private SpikeReports() {}

    static String graph(String event, History history, long nowSeconds) {
        LongSummaryStatistics millis =
                history.samples().stream().mapToLong(SpikeSample::millis).summaryStatistics();
        StringBuilder text = new StringBuilder();
        text.append(
                String.format(
                        Locale.ROOT,
                        "%s - high %d ms, low %d ms (all time high %d ms)\n%s\n",
                        event,
                        millis.getMax(),
                        millis.getMin(),
                        history.maxMillis(),
                        "-".repeat(PAGE_WIDTH)));
        for (SpikeSample sample : history.samples()) {
            int width = (int) Math.ceilDiv(sample.millis() * BAR_WIDTH, millis.getMax());
            text.append(
                    String.format(
                            Locale.ROOT,
                            "%7d s ago %6d ms %s\n",
                            nowSeconds - sample.seconds(),
                            sample.millis(),
                            "#".repeat(width)));
        }
        return text.toString();
    }

    static String diagnosis(Map<LatencyEvent, History> histories, int thresholdMillis) {
        if (histories.isEmpty()) {
            return thresholdMillis == 0
                    ? "Latency monitoring is disabled. CONFIG SET latency-monitor-threshold"
                            + " <milliseconds> enables it.\n"
                    : "No event has taken " + thresholdMillis + " ms or more.\n";
        }
        StringBuilder text = new StringBuilder("Latency spikes were observed.\n");
        histories.forEach(
                (event, history) ->
                        text.append(
                                String.format(
                                        Locale.ROOT,
                                        "\n"
                                                + "%s: %d latency spikes (average %d ms, worst %d"
                                                + " ms).\n"
                                                + "%s\n",
                                        event.label(),
                                        history.count(),
                                        history.totalMillis() / history.count(),
                                        history.maxMillis(),
                                        event.advice())));
        return text.toString();
    }
}
