package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.config.value.SettingType;
import dev.olivine.server.config.value.SettingsException;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** The part of the {@link SettingCatalog} that is about command logs, latency and metrics. */
public final class TelemetrySettings {
    /**
     * The two settings of a command log: the threshold for an entry, and how many entries are kept.
     */
    public record LogLimits(Setting<Integer> threshold, Setting<Integer> length) {}

    public final LogLimits slow =
            log(
                    "slowlog-log-slower-than commandlog-execution-slower-than",
                    10_000,
                    "Microseconds from which a command enters the [slow"
                            + " log](../operate/monitoring.md#slow-and-large-commands).",
                    "slowlog-max-len commandlog-slow-execution-max-len");
    public final LogLimits largeRequest =
            log(
                    "commandlog-request-larger-than",
                    1 << 20,
                    "Bytes from which a request enters COMMANDLOG.",
                    "commandlog-large-request-max-len");
    public final LogLimits largeReply =
            log(
                    "commandlog-reply-larger-than",
                    1 << 20,
                    "Bytes from which a reply's command enters COMMANDLOG.",
                    "commandlog-large-reply-max-len");
    public final Setting<Integer> entryMaxWords =
            SettingCatalog.declare(
                    "slowlog-entry-max-argc",
                    SettingType.integer(2, Integer.MAX_VALUE),
                    32,
                    CHANGEABLE,
                    "The most words of a command that these three logs keep, up to 8,192.");
    public final Setting<Long> entryMaxWordBytes =
            SettingCatalog.declare(
                    "slowlog-entry-max-string-len",
                    SettingType.size(0),
                    128L,
                    CHANGEABLE,
                    "The most bytes of each of those words, up to 1 MB for them all.");
    public final Setting<Integer> latencyThreshold =
            SettingCatalog.declare(
                    "latency-monitor-threshold",
                    SettingType.integer(0, Long.MAX_VALUE),
                    0,
                    CHANGEABLE,
                    "Milliseconds from which LATENCY keeps an"
                            + " [event](../operate/monitoring.md#latency-spikes). 0 is never.");
    public final Setting<Boolean> latencyTracking =
            SettingCatalog.declare(
                    "latency-tracking",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Keeps a histogram of each command's times.");
    public final Setting<List<Double>> percentiles =
            SettingCatalog.declare(
                    "latency-tracking-info-percentiles",
                    new SettingType<>(
                            "numbers from 0 to 100",
                            true,
                            (text, _) -> parsePercentiles(text),
                            all ->
                                    all.stream()
                                            .map(TelemetrySettings::print)
                                            .collect(joining(" "))),
                    List.of(50.0, 99.0, 99.9),
                    CHANGEABLE,
                    "The percentiles that INFO latencystats gives.");
    public final Setting<Integer> metricsPort =
            SettingCatalog.declare(
                    "metrics-port",
                    SettingType.integer(0, 65535),
                    0,
                    IMMUTABLE,
                    "The HTTP port for [metrics and"
                            + " health](../operate/monitoring.md#metrics-and-health). 0 is none.");
    public final Setting<String> metricsBind =
            SettingCatalog.declare(
                    "metrics-bind",
                    SettingType.text(),
                    "127.0.0.1",
                    IMMUTABLE,
                    "That port's address. `*` is every address. It asks for no password.");

    TelemetrySettings() {}

    /** Formats a percentile without trailing zeros. */
    public static String print(double percentile) {
        return BigDecimal.valueOf(percentile).stripTrailingZeros().toPlainString();
    }

    private static LogLimits log(
            String threshold, int defaultThreshold, String doc, String length) {
        return new LogLimits(
                SettingCatalog.declare(
                        threshold,
                        SettingType.integer(-1, Long.MAX_VALUE),
                        defaultThreshold,
                        CHANGEABLE,
                        doc + " -1 is never."),
                SettingCatalog.declare(
                        length,
                        SettingType.integer(0, Long.MAX_VALUE),
                        128,
                        CHANGEABLE,
                        "How many entries that log keeps."));
    }

    private static List<Double> parsePercentiles(String text) throws SettingsException {
        List<Double> percentiles = new ArrayList<>();
        for (String word : text.isBlank() ? new String[0] : text.strip().split(" +", -1)) {
            double percentile;
            try {
                percentile = new BigDecimal(word).doubleValue();
            } catch (NumberFormatException _) {
                throw new SettingsException("Invalid latency-tracking-info-percentiles parameters");
            }
            if (percentile < 0 || percentile > 100) {
                throw new SettingsException(
                        "latency-tracking-info-percentiles parameters should sit between"
                                + " [0.0,100.0]");
            }
            percentiles.add(percentile);
        }
        return List.copyOf(percentiles);
    }
}
