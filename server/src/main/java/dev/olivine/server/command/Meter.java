package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.measure.CommandLog;
import dev.olivine.server.measure.Event;
import dev.olivine.server.measure.Instruments;
import dev.olivine.server.measure.Pulse;
import dev.olivine.server.measure.Tally;
import dev.olivine.server.measure.UntimedCalls;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Counts and times one client's commands, and shows them to logs and monitors.
 *
 * <p>The usual call of a {@linkplain Tally hot} command reads no clock and writes nothing shared.
 * Commands nest, in EXEC and in scripts, so what is known of a call's start stays with the caller.
 */
final class Meter {
    private static final long UNTIMED = Long.MIN_VALUE;

    /** The gaps are random, so that no pattern in a pipeline can hide a command. */
    private static final int MEAN_CALLS_PER_SAMPLE = 128;

    private record Waiting(Command command, Request request, long nanos) {}

    private final Instruments instruments;
    private final Pulse pulse;
    private final Channels channels;
    private final Session session;
    private final Call call;
    private final UntimedCalls untimed = new UntimedCalls();
    private int untilSample = nextGap();
    private long firstUnitNanos;
    private @Nullable Waiting waiting;
    private @Nullable String address;

    Meter(Dispatch dispatch, Session session, Call call) {
        this.instruments = dispatch.instruments();
        this.pulse = instruments.pulse();
        this.channels = dispatch.engine().channels();
        this.session = session;
        this.call = call;
    }

    /** Comes before {@link #begin}. */
    Pulse.Beat beat() {
        return pulse.latest();
    }

    /** Returns what {@link #end} needs to know of the start. */
    long begin(Command command, Request request) {
        if (command.runsScript && channels.hasMonitors()) {
            show(command, request); // Ahead of the commands that it runs.
        }
        return command.tally.isHot() && --untilSample > 0 ? UNTIMED : beginTimed();
    }

    void end(Command command, Request request, Pulse.Beat beat, long started, int replyStart) {
        if (call.interlude() != null) {
            // Its two units are one call, which ends with the reply.
            if (session.reply().size() == replyStart) {
                firstUnitNanos = started == UNTIMED ? 0 : System.nanoTime() - started;
                return;
            }
            started -= started == UNTIMED ? 0 : firstUnitNanos;
        }
        long nanos = 0;
        if (started == UNTIMED && !beat.isOver()) {
            untimed.add(command.tally);
        } else {
            nanos = endTimed(command, beat, started);
        }
        int replyBytes = inspectReply(command, replyStart);
        if (command.blocks && call.hasWish()) {
            waiting = new Waiting(command, request, nanos);
        } else if (nanos > 0 || Math.max(request.size(), replyBytes) >= instruments.largeBytes()) {
            log(command, request, nanos, replyBytes);
        }
        if (channels.hasMonitors() && !command.runsScript) {
            show(command, request);
        }
    }

    /** Logs the command that blocked, now that it has its reply. The wait is not its time. */
    void endWait(int replyStart) {
        Waiting over = waiting;
        waiting = null;
        if (over != null) {
            int replyBytes = inspectReply(over.command(), replyStart);
            log(over.command(), over.request(), over.nanos(), replyBytes);
        }
    }

    /** Lets others see all the calls so far. */
    void publish() {
        untimed.publish();
    }

    private long beginTimed() {
        if (untilSample <= 0) {
            untilSample = nextGap();
        }
        publish(); // It may be INFO.
        return System.nanoTime();
    }

    /** Returns the call's time, or 0 if that is unknown but short. */
    private long endTimed(Command command, Pulse.Beat beat, long started) {
        long now = System.nanoTime();
        long nanos = started == UNTIMED ? beat.leastNanosUntil(now) : Math.max(now - started, 1);
        if (started == UNTIMED && !instruments.isLong(nanos)) {
            untimed.add(command.tally);
            return 0;
        }
        instruments.addTimed(command.tally, nanos, now);
        instruments.spikes().note(command.isFast ? Event.FAST_COMMAND : Event.COMMAND, nanos);
        return nanos;
    }

    /** Counts a reply that is an error, and returns the size of any. */
    private int inspectReply(Command command, int start) {
        Reply reply = session.reply();
        int bytes = reply.size() - start;
        if (bytes > 0 && reply.buffer()[start] == '-') {
            command.tally.fail();
        }
        return bytes;
    }

    private void log(Command command, Request request, long nanos, int replyBytes) {
        offer(instruments.slow(), TimeUnit.NANOSECONDS.toMicros(nanos), command, request);
        offer(instruments.largeRequests(), request.size(), command, request);
        offer(instruments.largeReplies(), replyBytes, command, request);
    }

    private void offer(CommandLog log, long value, Command command, Request request) {
        if (log.wants(value) && !command.flags().contains(Flag.SKIP_COMMANDLOG)) {
            log.add(value, Transcript.forLog(command, request), address(), session.name());
        }
    }

    /** With the shards still locked, so that the lines of one key are in the order of execution. */
    private void show(Command command, Request request) {
        if (!command.flags().contains(Flag.ADMIN)) {
            channels.showMonitors(
                    Transcript.forMonitor(
                            command,
                            request,
                            instruments.clock().instant(),
                            session.shownDatabase(),
                            call.inScript() ? "lua" : address()));
        }
    }

    private String address() {
        if (address == null) {
            address = instruments.addressOf(session);
        }
        return address;
    }

    private static int nextGap() {
        return ThreadLocalRandom.current().nextInt(1, 2 * MEAN_CALLS_PER_SAMPLE);
    }
}
