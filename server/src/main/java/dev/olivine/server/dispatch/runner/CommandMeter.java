package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.CoarseClock;
import dev.olivine.server.telemetry.CommandLog;
import dev.olivine.server.telemetry.HotKeyCollection;
import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.server.telemetry.Telemetry;
import dev.olivine.server.telemetry.UntimedCalls;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Counts and times one client's commands, and shows them to logs and monitors.
 *
 * <p>The usual call of a {@linkplain CommandStats hot} command reads no clock and writes nothing
 * shared. Commands nest, in EXEC and in scripts, so what is known of a call's start stays with the
 * caller.
 */
final class CommandMeter {
    private static final long UNTIMED = Long.MIN_VALUE;

    /** The gaps are random, so that no pattern in a pipeline can hide a command. */
    private static final int MEAN_CALLS_PER_SAMPLE = 128;

    private record Waiting(Command command, Request request, long nanos) {}

    private final Telemetry telemetry;
    private final CoarseClock coarseClock;
    private final ChannelRegistry channels;
    private final ClientSession session;
    private final RunningCall call;
    private final UntimedCalls untimed = new UntimedCalls();
    private int untilSample = nextGap();
    private long firstUnitNanos;
    private @Nullable Waiting waiting;
    private @Nullable String address;

    CommandMeter(Telemetry telemetry, ChannelRegistry channels, RunningCall call) {
        this.telemetry = telemetry;
        this.coarseClock = telemetry.coarseClock();
        this.channels = channels;
        this.session = call.session();
        this.call = call;
    }

    /** Runs a command whose reply is the only one in the buffer, and meters it unless it throws. */
    void runMetered(Command command) {
        Request request = call.request();
        CoarseClock.Tick tick = tick();
        long started = begin(command, request);
        command.run(call);
        end(command, request, tick, started, 0);
    }

    /**
     * Reads the coarse clock, for {@link #end} to see whether a call that was not timed took long.
     */
    CoarseClock.Tick tick() {
        return coarseClock.latest();
    }

    /** Returns what {@link #end} needs to know of the start. */
    long begin(Command command, Request request) {
        if (command.isMonitoredFirst() && channels.hasMonitors()) {
            show(command, request); // Ahead of the commands that it runs.
        }
        return command.stats().isHot() && --untilSample > 0 ? UNTIMED : beginTimed();
    }

    void end(
            Command command, Request request, CoarseClock.Tick tick, long started, int replyStart) {
        if (call.unlockedStep() != null) {
            // Its two units are one call, which ends with the reply.
            if (session.reply().size() == replyStart) {
                firstUnitNanos = started == UNTIMED ? 0 : System.nanoTime() - started;
                return;
            }
            started -= started == UNTIMED ? 0 : firstUnitNanos;
        }
        long nanos = 0;
        if (started == UNTIMED && !tick.isOver()) {
            untimed.add(command.stats());
        } else {
            nanos = endTimed(command, tick, started);
        }
        int replyBytes = inspectReply(command, replyStart);
        if (command.blocks() && call.isBlocking()) {
            waiting = new Waiting(command, request, nanos);
        } else if (nanos > 0 || Math.max(request.size(), replyBytes) >= telemetry.largeBytes()) {
            log(command, request, nanos, replyBytes);
        }
        if (channels.hasMonitors() && !command.isMonitoredFirst()) {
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
        publish(); // The command may be INFO, which must count this client's earlier calls.
        return System.nanoTime();
    }

    /** Returns the call's time, or 0 if that is unknown but short. */
    private long endTimed(Command command, CoarseClock.Tick tick, long started) {
        long now = System.nanoTime();
        long nanos = started == UNTIMED ? tick.leastNanosUntil(now) : Math.max(now - started, 1);
        if (started == UNTIMED && !telemetry.isLong(nanos)) {
            untimed.add(command.stats());
            return 0;
        }
        telemetry.addTimed(command.stats(), nanos, now);
        telemetry
                .spikes()
                .note(
                        command.has(CommandFlag.FAST)
                                ? LatencyEvent.FAST_COMMAND
                                : LatencyEvent.COMMAND,
                        nanos);
        return nanos;
    }

    /** Counts a reply that is an error, and returns the size of any. */
    private int inspectReply(Command command, int start) {
        Reply reply = session.reply();
        int bytes = reply.size() - start;
        if (bytes > 0 && reply.buffer()[start] == '-') {
            command.stats().fail();
        }
        return bytes;
    }

    private void log(Command command, Request request, long nanos, int replyBytes) {
        offer(telemetry.slow(), TimeUnit.NANOSECONDS.toMicros(nanos), command, request);
        offer(telemetry.largeRequests(), request.size(), command, request);
        offer(telemetry.largeReplies(), replyBytes, command, request);
        HotKeyCollection hotKeys = telemetry.hotKeys();
        // A script's commands are part of its own cost, which goes to the keys that it declared.
        if (hotKeys != null && command.hasKeys() && !call.inScript()) {
            countKeys(hotKeys, command, request, nanos, (long) request.size() + replyBytes);
        }
    }

    private void countKeys(
            HotKeyCollection hotKeys, Command command, Request request, long nanos, long bytes) {
        if (hotKeys.count(call.route().slot(), nanos, bytes)) {
            List<Bytes> keys = new ArrayList<>();
            for (KeySpec spec : command.lockedKeys()) {
                int end = spec.end(request);
                for (int index = spec.first(request); index < end; index += spec.step()) {
                    keys.add(
                            new Bytes(
                                    request.data(), request.offset(index), request.length(index)));
                }
            }
            hotKeys.share(keys, nanos, bytes);
        }
    }

    private void offer(CommandLog log, long value, Command command, Request request) {
        if (log.wants(value) && !command.has(CommandFlag.SKIP_COMMANDLOG)) {
            log.add(
                    value,
                    RedactedRequest.forLog(command, request, log),
                    address(),
                    session.info().name());
        }
    }

    /**
     * Shows a request to monitors. The shards are still locked, so that the lines of one key are in
     * the order of execution.
     */
    private void show(Command command, Request request) {
        if (!command.has(CommandFlag.ADMIN)) {
            channels.publishToMonitors(
                    RedactedRequest.forMonitor(
                            command,
                            request,
                            telemetry.clock().instant(),
                            session.shownDatabase(),
                            call.inScript() ? "lua" : address()));
        }
    }

    private String address() {
        if (address == null) {
            address = telemetry.addressOf(session);
        }
        return address;
    }

    private static int nextGap() {
        return ThreadLocalRandom.current().nextInt(1, 2 * MEAN_CALLS_PER_SAMPLE);
    }
}
