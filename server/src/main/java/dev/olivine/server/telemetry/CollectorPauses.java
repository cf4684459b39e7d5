package dev.olivine.server.telemetry;

import com.sun.management.GarbageCollectionNotificationInfo;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;

import javax.management.ListenerNotFoundException;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;

/**
 * Records the JVM's garbage collection pauses as latency events. JMX is slow to load, so create
 * this only when it is needed.
 */
public final class CollectorPauses implements AutoCloseable {
    private final NotificationListener listener;

    /**
     * The collectors that report pauses. Those named "Cycles" (ZGC, Shenandoah) report concurrent
     * work, and are left out.
     */
    private final List<NotificationEmitter> collectors =
            ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .filter(collector -> !collector.getName().endsWith("Cycles"))
                    .map(NotificationEmitter.class::cast)
                    .toList();

    public CollectorPauses(LatencySpikes spikes) {
        listener =
                (notification, _) -> {
                    var pause =
                            GarbageCollectionNotificationInfo.from(
                                    (CompositeData) notification.getUserData());
                    long millis = pause.getGcInfo().getDuration();
                    spikes.note(LatencyEvent.GC_PAUSE, TimeUnit.MILLISECONDS.toNanos(millis));
                };
        collectors.forEach(collector -> collector.addNotificationListener(listener, null, null));
    }

    @Override
    public void close() {
        try {
            for (NotificationEmitter collector : collectors) {
                collector.removeNotificationListener(listener);
            }
        } catch (ListenerNotFoundException e) {
            throw new IllegalStateException("closed twice", e);
        }
    }
}
