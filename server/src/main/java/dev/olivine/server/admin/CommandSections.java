package dev.olivine.server.admin;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.command.CommandTable;
import dev.olivine.server.measure.Tally;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.settings.WatchSettings;

import org.HdrHistogram.Histogram;

import java.util.List;
import java.util.Locale;

/** The sections of INFO that have a line for each command that was used. */
final class CommandSections {
    private CommandSections() {}

    static void addCounts(Section section, CommandTable table) {
        table.totals().forEach((name, totals) -> section.field("cmdstat_" + name, counts(totals)));
    }

    static void addPercentiles(Section section, CommandTable table, Settings settings) {
        List<Double> wanted = settings.get(Catalog.WATCH.percentiles);
        if (wanted.isEmpty() || !settings.get(Catalog.WATCH.latencyTracking)) {
            return;
        }
        table.totals()
                .forEach(
                        (name, totals) -> {
                            Histogram times = totals.times();
                            if (times != null) {
                                section.field(
                                        "latency_percentiles_usec_" + name,
                                        wanted.stream()
                                                .map(percentile -> at(percentile, times))
                                                .collect(joining(",")));
                            }
                        });
    }

    private static String counts(Tally.Totals totals) {
        return String.format(
                Locale.ROOT,
                "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
                totals.calls(),
                totals.nanos() / 1000,
                totals.nanos() / 1000.0 / Math.max(totals.calls(), 1),
                totals.rejected(),
                totals.failed());
    }

    private static String at(double percentile, Histogram times) {
        return String.format(
                Locale.ROOT,
                "p%s=%.3f",
                WatchSettings.print(percentile),
                times.getValueAtPercentile(percentile) / 1000.0);
    }
}
