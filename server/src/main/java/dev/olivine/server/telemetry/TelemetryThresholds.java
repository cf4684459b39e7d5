package dev.olivine.server.telemetry;

import static dev.olivine.server.config.SettingCatalog.WATCH;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;

import java.util.concurrent.TimeUnit;

/**
 * What the settings ask to be measured.
 *
 * @param slowNanos the least time of a command that any log or event wants
 * @param largeBytes the least request or reply that a log wants
 */
record TelemetryThresholds(long slowNanos, long largeBytes, boolean keepsTimes) {
    private static final long LONGEST_BEAT_NANOS = 2_000_000;
    private static final long SHORTEST_BEAT_NANOS = 200_000;
    private static final int BEATS_IN_A_SLOW_CALL = 5;

    static TelemetryThresholds of(Settings settings) {
        long spikeMillis = settings.get(WATCH.latencyThreshold);
        return new TelemetryThresholds(
                Math.min(
                        TimeUnit.MICROSECONDS.toNanos(orNever(settings, WATCH.slow.threshold())),
                        spikeMillis == 0
                                ? Long.MAX_VALUE
                                : TimeUnit.MILLISECONDS.toNanos(spikeMillis)),
                Math.min(
                        orNever(settings, WATCH.largeRequest.threshold()),
                        orNever(settings, WATCH.largeReply.threshold())),
                settings.get(WATCH.latencyTracking));
    }

    long beatNanos() {
        return Math.clamp(
                slowNanos / BEATS_IN_A_SLOW_CALL, SHORTEST_BEAT_NANOS, LONGEST_BEAT_NANOS);
    }

    /** Whether no pulse is fine enough to tell a slow call. */
    boolean timesEveryCall() {
        return slowNanos < BEATS_IN_A_SLOW_CALL * SHORTEST_BEAT_NANOS;
    }

    private static long orNever(Settings settings, Setting<Integer> threshold) {
        long value = settings.get(threshold);
        return value < 0 ? Long.MAX_VALUE : value;
    }
}
