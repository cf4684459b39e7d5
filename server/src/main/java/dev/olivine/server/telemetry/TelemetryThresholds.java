package dev.olivine.server.telemetry;

import static dev.olivine.server.config.SettingCatalog.TELEMETRY;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;

import java.util.concurrent.TimeUnit;

/**
 * The lowest thresholds that the settings ask for.
 *
 * @param slowNanos the shortest command time that the slow log or the latency monitor records
 * @param largeBytes the smallest request or reply that a command log records
 * @param keepsTimes whether each command keeps a histogram of its times
 */
record TelemetryThresholds(long slowNanos, long largeBytes, boolean keepsTimes) {
    private static final long LONGEST_TICK_NANOS = 2_000_000;
    private static final long SHORTEST_TICK_NANOS = 200_000;
    private static final int TICKS_PER_SLOW_CALL = 5;

    static TelemetryThresholds of(Settings settings) {
        long spikeMillis = settings.get(TELEMETRY.latencyThreshold);
        return new TelemetryThresholds(
                Math.min(
                        TimeUnit.MICROSECONDS.toNanos(
                                orNever(settings, TELEMETRY.slow.threshold())),
                        spikeMillis == 0
                                ? Long.MAX_VALUE
                                : TimeUnit.MILLISECONDS.toNanos(spikeMillis)),
                Math.min(
                        orNever(settings, TELEMETRY.largeRequest.threshold()),
                        orNever(settings, TELEMETRY.largeReply.threshold())),
                settings.get(TELEMETRY.latencyTracking));
    }

    long tickNanos() {
        return Math.clamp(slowNanos / TICKS_PER_SLOW_CALL, SHORTEST_TICK_NANOS, LONGEST_TICK_NANOS);
    }

    /** Whether the threshold is too low for the {@link CoarseClock} to detect a slow call. */
    boolean timesEveryCall() {
        return slowNanos < TICKS_PER_SLOW_CALL * SHORTEST_TICK_NANOS;
    }

    private static long orNever(Settings settings, Setting<Integer> threshold) {
        long value = settings.get(threshold);
        return value < 0 ? Long.MAX_VALUE : value;
    }
}
