package dev.olivine.server.telemetry;

import static dev.olivine.server.config.SettingCatalog.TELEMETRY;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.session.ClientSession;

import org.jspecify.annotations.Nullable;

import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * One server's command logs, latency events and coarse clock. Counts and times are kept separately,
 * in each command's {@link CommandStats}.
 */
public final class Telemetry implements SettingsListener {
    private final InstantSource clock;
    private final Function<ClientSession, String> addresses;
    private final CoarseClock coarseClock;
    private final CommandLog slow;
    private final CommandLog largeRequests;
    private final CommandLog largeReplies;
    private final LatencySpikes spikes;
    private volatile TelemetryThresholds thresholds;
    private volatile @Nullable HotKeyCollection hotKeys;

    /**
     * Creates the telemetry of one server.
     *
     * @param clockThread runs the {@link CoarseClock} and nothing else
     * @param addresses returns a client's address, for the command logs
     */
    public Telemetry(
            Settings settings,
            InstantSource clock,
            Executor clockThread,
            Function<ClientSession, String> addresses) {
        this.clock = clock;
        this.addresses = addresses;
        thresholds = TelemetryThresholds.of(settings);
        coarseClock = new CoarseClock(clockThread, () -> thresholds);
        slow = new CommandLog(settings, TELEMETRY.slow, clock);
        largeRequests = new CommandLog(settings, TELEMETRY.largeRequest, clock);
        largeReplies = new CommandLog(settings, TELEMETRY.largeReply, clock);
        spikes = new LatencySpikes(settings, clock);
    }

    public InstantSource clock() {
        return clock;
    }

    public String addressOf(ClientSession session) {
        return addresses.apply(session);
    }

    public CoarseClock coarseClock() {
        return coarseClock;
    }

    /** Returns the slow log, whose values are microseconds. */
    public CommandLog slow() {
        return slow;
    }

    public CommandLog largeRequests() {
        return largeRequests;
    }

    public CommandLog largeReplies() {
        return largeReplies;
    }

    public LatencySpikes spikes() {
        return spikes;
    }

    /** Returns the collection that calls with keys are to be counted in, if any. */
    public @Nullable HotKeyCollection hotKeys() {
        return hotKeys;
    }

    /**
     * Has calls counted in a collection, or in none. Only a call that was timed looks for one, so
     * meanwhile every call is timed, and otherwise the usual call does nothing for it.
     */
    public void collectHotKeys(@Nullable HotKeyCollection collection) {
        hotKeys = collection;
        coarseClock.timeEveryCall(collection != null);
    }

    /** Returns the size below which no request or reply is logged. */
    public long largeBytes() {
        return thresholds.largeBytes();
    }

    /** Counts a call that was timed exactly, and marks the command hot if it is called often. */
    public void addTimed(CommandStats stats, long nanos, long now) {
        TelemetryThresholds current = thresholds;
        if (stats.add(nanos, now, nanos < current.tickNanos(), current.keepsTimes())) {
            coarseClock.markHot(stats);
        }
    }

    /**
     * Whether a duration from the {@link CoarseClock} is long enough for the call to be recorded by
     * itself.
     */
    public boolean isLong(long nanos) {
        return nanos >= thresholds.tickNanos();
    }

    @Override
    public Runnable prepare(Settings wanted, List<Setting<?>> named) {
        return () -> {
            TelemetryThresholds next = TelemetryThresholds.of(wanted);
            if (!next.equals(thresholds)) {
                thresholds = next;
                coarseClock.clearHotCommands();
            }
        };
    }

    /** Stops the coarse clock's thread for good. */
    public void close() {
        coarseClock.close();
    }
}
