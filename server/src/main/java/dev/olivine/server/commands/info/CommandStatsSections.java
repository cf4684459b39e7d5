package dev.olivine.server.commands.info;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.TelemetrySettings;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.ErrorCounts;
import dev.olivine.server.telemetry.CommandStats;

import org.HdrHistogram.Histogram;

import java.util.List;

/** Writes the sections of INFO that have a line for each command that was used, or each error. */
public record CommandStatsSections(CommandTable table, Settings settings) {
    public static void addErrors(InfoSection section, ErrorCounts errors) {
        errors.byCode().forEach((code, n) -> section.field("errorstat_" + code, "count=" + n));
    }

    public void addCounts(InfoSection section) {
        table.totals().forEach((name, totals) -> section.field("cmdstat_" + name, counts(totals)));
    }

    public void addPercentiles(InfoSection section) {
        List<Double> wanted = settings.get(SettingCatalog.TELEMETRY.percentiles);
        if (wanted.isEmpty() || !settings.get(SettingCatalog.TELEMETRY.latencyTracking)) {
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

    private static String counts(CommandStats.CallTotals totals) {
        return "calls="
                + totals.calls()
                + ",usec="
                + totals.nanos() / 1000
                + ",usec_per_call="
                + InfoSection.fixed(totals.nanos() / 1000.0 / Math.max(totals.calls(), 1), 2)
                + ",rejected_calls="
                + totals.rejected()
                + ",failed_calls="
                + totals.failed();
    }

    private static String at(double percentile, Histogram times) {
        return "p"
                + TelemetrySettings.print(percentile)
                + "="
                + InfoSection.fixed(times.getValueAtPercentile(percentile) / 1000.0, 3);
    }
}
