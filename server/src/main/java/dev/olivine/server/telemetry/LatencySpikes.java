package dev.olivine.server.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;

import org.jspecify.annotations.Nullable;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;

/**
 * The times at which each {@link LatencyEvent} took as long as latency-monitor-threshold, or
 * longer.
 */
public final class LatencySpikes {
    private static final int MAX_SAMPLES = 160;

    /** The worst spike of one second. */
    public record SpikeSample(long seconds, long millis) {}

    /** An event's latest samples, oldest first, and the figures of all its spikes. */
    public record History(List<SpikeSample> samples, long maxMillis, long totalMillis, long count) {
        private static final History NONE = new History(List.of(), 0, 0, 0);

        private History with(long seconds, long millis) {
            List<SpikeSample> kept = new ArrayList<>(samples);
            long worst = millis;
            if (!kept.isEmpty() && kept.getLast().seconds() == seconds) {
                worst = Math.max(millis, kept.removeLast().millis());
            } else if (kept.size() == MAX_SAMPLES) {
                kept.removeFirst();
            }
            kept.add(new SpikeSample(seconds, worst));
            return new History(
                    List.copyOf(kept),
                    Math.max(maxMillis, millis),
                    totalMillis + millis,
                    count + 1);
        }
    }

    private final Settings settings;
    private final InstantSource clock;

    @GuardedBy("this")
    private final Map<LatencyEvent, History> histories = new EnumMap<>(LatencyEvent.class);

    private volatile @Nullable ObjLongConsumer<LatencyEvent> listener;

    LatencySpikes(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
    }

    /**
     * Sets the listener that receives every event's duration in nanoseconds, even below the
     * threshold.
     */
    public void setListener(ObjLongConsumer<LatencyEvent> listener) {
        this.listener = listener;
    }

    /** Whether anything uses the events. If not, callers need not measure them. */
    public boolean isWatched() {
        return listener != null || settings.get(SettingCatalog.TELEMETRY.latencyThreshold) > 0;
    }

    public void note(LatencyEvent event, long nanos) {
        ObjLongConsumer<LatencyEvent> current = listener;
        if (current != null) {
            current.accept(event, nanos);
        }
        int threshold = settings.get(SettingCatalog.TELEMETRY.latencyThreshold);
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        if (threshold > 0 && millis >= threshold) {
            add(event, millis);
        }
    }

    /** The events that have had a spike. */
    public synchronized Map<LatencyEvent, History> histories() {
        return new EnumMap<>(histories);
    }

    /** Deletes an event's history, and returns whether it had one. */
    public synchronized boolean reset(LatencyEvent event) {
        return histories.remove(event) != null;
    }

    private synchronized void add(LatencyEvent event, long millis) {
        History before = histories.getOrDefault(event, History.NONE);
        histories.put(event, before.with(clock.millis() / 1000, millis));
    }
}
