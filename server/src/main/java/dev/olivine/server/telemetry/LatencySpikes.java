package dev.olivine.server.telemetry;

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
    public record Sample(long seconds, long millis) {}

    /** An event's latest samples, oldest first, and the figures of all its spikes. */
    public record History(List<Sample> samples, long maxMillis, long totalMillis, long count) {
        private static final History NONE = new History(List.of(), 0, 0, 0);

        private History with(long seconds, long millis) {
            List<Sample> kept = new ArrayList<>(samples);
            long worst = millis;
            if (!kept.isEmpty() && kept.getLast().seconds() == seconds) {
                worst = Math.max(millis, kept.removeLast().millis());
            } else if (kept.size() == MAX_SAMPLES) {
                kept.removeFirst();
            }
            kept.add(new Sample(seconds, worst));
            return new History(
                    List.copyOf(kept),
                    Math.max(maxMillis, millis),
                    totalMillis + millis,
                    count + 1);
        }
    }

    private final Settings settings;
    private final InstantSource clock;
    private final Map<LatencyEvent, History> histories = new EnumMap<>(LatencyEvent.class);
    private volatile @Nullable ObjLongConsumer<LatencyEvent> listener;

    LatencySpikes(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
    }

    /** Has someone hear the nanoseconds of all that is noted, however short. */
    public void tell(ObjLongConsumer<LatencyEvent> listener) {
        this.listener = listener;
    }

    /** Whether noting an event can have any effect. */
    public boolean isWatched() {
        return listener != null || settings.get(SettingCatalog.WATCH.latencyThreshold) > 0;
    }

    public void note(LatencyEvent event, long nanos) {
        ObjLongConsumer<LatencyEvent> told = listener;
        if (told != null) {
            told.accept(event, nanos);
        }
        int threshold = settings.get(SettingCatalog.WATCH.latencyThreshold);
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        if (threshold > 0 && millis >= threshold) {
            add(event, millis);
        }
    }

    /** The events that have had a spike. */
    public synchronized Map<LatencyEvent, History> histories() {
        return new EnumMap<>(histories);
    }

    /** Returns whether there was anything to forget. */
    public synchronized boolean forget(LatencyEvent event) {
        return histories.remove(event) != null;
    }

    private synchronized void add(LatencyEvent event, long millis) {
        History before = histories.getOrDefault(event, History.NONE);
        histories.put(event, before.with(clock.millis() / 1000, millis));
    }
}
