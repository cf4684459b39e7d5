package dev.olivine.server.commands.diagnostics;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.commands.info.InfoSection;
import dev.olivine.server.commands.info.ProcessUsage;
import dev.olivine.server.telemetry.HotKeyCollection;
import dev.olivine.server.telemetry.HotKeyCollection.HotKeyOptions;
import dev.olivine.server.telemetry.Telemetry;

import org.jspecify.annotations.Nullable;

/** Starts and stops the collection of hot keys, and keeps the latest. */
public final class HotKeyTracking {
    /** The time of day and the process's use of the CPU at one moment, in milliseconds. */
    record ProcessTimes(long wallMillis, long userMillis, long systemMillis) {}

    /**
     * A collection, and what has passed since it began.
     *
     * @param end when it was stopped, or else the present
     */
    record HotKeyRun(
            HotKeyCollection collection, boolean isActive, ProcessTimes start, ProcessTimes end) {}

    private final Telemetry telemetry;
    private final ProcessUsage usage = new ProcessUsage();

    @GuardedBy("this")
    private @Nullable HotKeyRun latest;

    public HotKeyTracking(Telemetry telemetry) {
        this.telemetry = telemetry;
    }

    /** As in Redis, the section is empty while there are no results. */
    public synchronized void addInfo(InfoSection section) {
        if (latest != null) {
            section.field("hotkeys-tracking-active", latest.isActive() ? 1 : 0);
        }
    }

    boolean isActive() {
        return telemetry.hotKeys() != null;
    }

    /** Replaces any results with a new collection. Returns false if one is running. */
    synchronized boolean start(HotKeyOptions options) {
        if (isActive()) {
            return false;
        }
        ProcessTimes now = now();
        HotKeyCollection collection = new HotKeyCollection(options);
        latest = new HotKeyRun(collection, true, now, now);

        telemetry.collectHotKeys(collection);
        return true;
    }

    /** Returns false if no collection is running. */
    synchronized boolean stop() {
        if (latest == null || !latest.isActive()) {
            return false;
        }

        telemetry.collectHotKeys(null);
        latest = new HotKeyRun(latest.collection(), false, latest.start(), now());
        return true;
    }

    /** Stops a collection whose time is up. Call it several times a second. */
    public synchronized void stopIfDue() {
        long seconds = latest == null ? 0 : latest.collection().options.seconds();
        if (latest != null
                && seconds > 0
                && telemetry.clock().millis() - latest.start().wallMillis() >= seconds * 1000) {
            var _ = stop();
        }
    }

    /** Drops any results. Returns false if a collection is running. */
    synchronized boolean reset() {
        if (!isActive()) {
            latest = null;
        }
        return !isActive();
    }

    /** Returns the running or the latest collection, or null if there is none. */
    synchronized @Nullable HotKeyRun latest() {
        return latest != null && latest.isActive()
                ? new HotKeyRun(latest.collection(), true, latest.start(), now())
                : latest;
    }

    private ProcessTimes now() {
        return new ProcessTimes(
                telemetry.clock().millis(), usage.userMillis(), usage.systemMillis());
    }
}
