package dev.olivine.server.measure;

import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;

import org.jspecify.annotations.Nullable;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;

/** The times at which each {@link Event} took as long as latency-monitor-threshold, or longer. */
public final class Spikes {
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
    private final Map<Event, History> histories = new EnumMap<>(Event.class);
    private volatile @Nullable ObjLongConsumer<Event> listener;

    Spikes(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
    }

    /** Has someone hear the nanoseconds of all that is noted, however short. */
    public void tell(ObjLongConsumer<Event> listener) {
        this.listener = listener;
    }

    /** Whether noting an event can have any effect. */
    public boolean isWatched() {
        return listener != null || settings.get(Catalog.WATCH.latencyThreshold) > 0;
    }

    public void note(Event event, long nanos) {
        ObjLongConsumer<Event> told = listener;
        if (told != null) {
            told.accept(event, nanos);
        }
        int threshold = settings.get(Catalog.WATCH.latencyThreshold);
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        if (threshold > 0 && millis >= threshold) {
            add(event, millis);
        }
    }

    /** The events that have had a spike. */
    public synchronized Map<Event, History> histories() {
        return new EnumMap<>(histories);
    }

    /** Returns whether there was anything to forget. */
    public synchronized boolean forget(Event event) {
        return histories.remove(event) != null;
    }

    private synchronized void add(Event event, long millis) {
        History before = histories.getOrDefault(event, History.NONE);
        histories.put(event, before.with(clock.millis() / 1000, millis));
    }
}
