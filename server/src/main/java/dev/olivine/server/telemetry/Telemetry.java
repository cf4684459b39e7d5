package dev.olivine.server.telemetry;

import static dev.olivine.server.config.SettingCatalog.WATCH;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsListener;
import dev.olivine.server.session.ClientSession;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** What one server's clients report to, apart from each command's own {@link CommandStats}. */
public final class Telemetry implements SettingsListener {
    private final InstantSource clock;
    private final Function<ClientSession, String> addresses;
    private final CoarseClock coarseClock;
    private final CommandLog slow;
    private final CommandLog largeRequests;
    private final CommandLog largeReplies;
    private final LatencySpikes spikes;
    private volatile TelemetryThresholds rules;

    /** Takes a thread for the pulse alone, and what gives a client's address. */
    public Telemetry(
            Settings settings,
            InstantSource clock,
            Executor pulseThread,
            Function<ClientSession, String> addresses) {
        this.clock = clock;
        this.addresses = addresses;
        rules = TelemetryThresholds.of(settings);
        coarseClock = new CoarseClock(pulseThread, () -> rules);
        slow = new CommandLog(settings, WATCH.slow, clock);
        largeRequests = new CommandLog(settings, WATCH.largeRequest, clock);
        largeReplies = new CommandLog(settings, WATCH.largeReply, clock);
        spikes = new LatencySpikes(settings, clock);
    }

    /** Instruments that nobody will read, and that start no thread. */
    public static Telemetry unread(Settings settings) {
        return new Telemetry(settings, () -> Instant.EPOCH, _ -> {}, _ -> "");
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

    /** Its values are microseconds. */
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

    /** No log wants a smaller request or reply. */
    public long largeBytes() {
        return rules.largeBytes();
    }

    /** Counts a call that was timed by the clock. */
    public void addTimed(CommandStats stats, long nanos, long now) {
        TelemetryThresholds current = rules;
        if (stats.add(nanos, now, nanos < current.beatNanos(), current.keepsTimes())) {
            coarseClock.heat(stats);
        }
    }

    /** Whether the pulse's measure of a call is long enough to be used. */
    public boolean isLong(long nanos) {
        return nanos >= rules.beatNanos();
    }

    @Override
    public Runnable prepare(Settings wanted, Set<Setting<?>> named) {
        return () -> {
            rules = TelemetryThresholds.of(wanted);
            coarseClock.coolAll();
        };
    }

    /** Lets the pulse's thread end, and gives it no more to do. */
    public void close() {
        coarseClock.close();
    }
}
