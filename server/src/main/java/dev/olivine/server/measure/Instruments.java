package dev.olivine.server.measure;

import static dev.olivine.server.settings.Catalog.WATCH;

import dev.olivine.server.session.Session;
import dev.olivine.server.settings.Follower;
import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** What one server's clients report to, apart from each command's own {@link Tally}. */
public final class Instruments implements Follower {
    private final InstantSource clock;
    private final Function<Session, String> addresses;
    private final Pulse pulse;
    private final CommandLog slow;
    private final CommandLog largeRequests;
    private final CommandLog largeReplies;
    private final Spikes spikes;
    private volatile Rules rules;

    /** Takes a thread for the pulse alone, and what gives a client's address. */
    public Instruments(
            Settings settings,
            InstantSource clock,
            Executor pulseThread,
            Function<Session, String> addresses) {
        this.clock = clock;
        this.addresses = addresses;
        rules = Rules.of(settings);
        pulse = new Pulse(pulseThread, () -> rules);
        slow = new CommandLog(settings, WATCH.slow, clock);
        largeRequests = new CommandLog(settings, WATCH.largeRequest, clock);
        largeReplies = new CommandLog(settings, WATCH.largeReply, clock);
        spikes = new Spikes(settings, clock);
    }

    /** Instruments that nobody will read, and that start no thread. */
    public static Instruments unread(Settings settings) {
        return new Instruments(settings, () -> Instant.EPOCH, _ -> {}, _ -> "");
    }

    public InstantSource clock() {
        return clock;
    }

    public String addressOf(Session session) {
        return addresses.apply(session);
    }

    public Pulse pulse() {
        return pulse;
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

    public Spikes spikes() {
        return spikes;
    }

    /** No log wants a smaller request or reply. */
    public long largeBytes() {
        return rules.largeBytes();
    }

    /** Counts a call that was timed by the clock. */
    public void addTimed(Tally tally, long nanos, long now) {
        Rules current = rules;
        if (tally.add(nanos, now, nanos < current.beatNanos(), current.keepsTimes())) {
            pulse.heat(tally);
        }
    }

    /** Whether the pulse's measure of a call is long enough to be used. */
    public boolean isLong(long nanos) {
        return nanos >= rules.beatNanos();
    }

    @Override
    public Runnable prepare(Settings wanted, Set<Setting<?>> named) {
        return () -> {
            rules = Rules.of(wanted);
            pulse.coolAll();
        };
    }

    /** Lets the pulse's thread end, and gives it no more to do. */
    public void close() {
        pulse.close();
    }
}
