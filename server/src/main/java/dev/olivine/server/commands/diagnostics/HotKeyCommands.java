package dev.olivine.server.commands.diagnostics;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_SPECIAL;

import dev.olivine.server.commands.diagnostics.HotKeyTracking.HotKeyRun;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.HeaviestKeys.WeightedKey;
import dev.olivine.server.telemetry.HotKeyCollection;
import dev.olivine.server.telemetry.HotKeyCollection.HotKeyOptions;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** HOTKEYS, which finds the keys that cost the most time or traffic. */
public final class HotKeyCommands {
    private final HotKeyTracking tracking;

    public HotKeyCommands(HotKeyTracking tracking) {
        this.tracking = tracking;
    }

    public CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "server",
                control("hotkeys")
                        .summary("Finds the keys that cost the most.")
                        .differs("From Redis 8.")
                        .container(),
                subcommand(
                                "start METRICS count [CPU] [NET] [COUNT k] [DURATION seconds]"
                                        + " [SAMPLE ratio] [SLOTS count slot...]")
                        .minArity(2)
                        .summary("Drops any results, and begins to collect.")
                        .runsWithServer(afterDeadline(this::start)),
                subcommand("stop")
                        .summary("Stops collecting, and keeps the results.")
                        .runsWithServer(afterDeadline(this::stop)),
                subcommand("get")
                        .tips(NONDETERMINISTIC, TO_SPECIAL, MERGED_SPECIALLY)
                        .summary("Returns the totals and the hottest keys.")
                        .differs("A key is known by its first 1,024 bytes.")
                        .runsWithServer(afterDeadline(this::get)),
                subcommand("reset")
                        .summary("Drops the results.")
                        .runsWithServer(afterDeadline(this::reset)),
                HelpCommand.of(table, "hotkeys"));
    }

    private static CommandBuilder subcommand(String usage) {
        return control("hotkeys|" + usage).arity(2).admin().tips(TO_SPECIAL);
    }

    /** The timer that ends a collection may be a tick late, which no reply should show. */
    private Consumer<ServerCall> afterDeadline(Consumer<ServerCall> body) {
        return call -> {
            tracking.stopIfDue();
            body.accept(call);
        };
    }

    private void start(ServerCall call) {
        if (tracking.isActive() || !tracking.start(HotKeyArguments.parse(call))) {
            throw CommandException.error("hotkey tracking session already in progress");
        }
        call.reply().ok();
    }

    private void stop(ServerCall call) {
        if (tracking.stop()) {
            call.reply().ok();
        } else {
            call.reply().nil();
        }
    }

    private void reset(ServerCall call) {
        if (!tracking.reset()) {
            throw CommandException.error(
                    "hotkey tracking session in progress, stop tracking first");
        }
        call.reply().ok();
    }

    private void get(ServerCall call) {
        Reply reply = call.reply();
        HotKeyRun run = tracking.latest();
        if (run == null) {
            reply.nil();
            return;
        }
        HotKeyCollection collection = run.collection();
        HotKeyOptions options = collection.options;
        Map<String, Long> totals = totals(run);
        reply.array(1); // A proxy may join the maps of several nodes.
        reply.map(3 + totals.size() + (options.cpu() ? 1 : 0) + (options.net() ? 1 : 0));
        reply.field("tracking-active", run.isActive() ? 1 : 0);
        reply.field("sample-ratio", options.sampleRatio());
        reply.bulk("selected-slots");
        ranges(reply, options.slots().isEmpty() ? keptSlots(call.route()) : options.slots());
        totals.forEach(reply::field);
        if (options.cpu()) {
            keys(reply, "by-cpu-time-us", collection.hottestByMicros());
        }
        if (options.net()) {
            keys(reply, "by-net-bytes", collection.hottestByBytes());
        }
    }

    /** Returns the figures that Redis gives for the run's options, in its order. */
    private static Map<String, Long> totals(HotKeyRun run) {
        HotKeyCollection collection = run.collection();
        HotKeyOptions options = collection.options;
        boolean selects = !options.slots().isEmpty();
        boolean samples = selects && options.sampleRatio() > 1;
        Map<String, Long> totals = new LinkedHashMap<>();
        if (samples) {
            totals.put("sampled-commands-selected-slots-us", collection.sampled.micros());
        }
        if (selects) {
            totals.put("all-commands-selected-slots-us", collection.inSelectedSlots.micros());
        }
        totals.put("all-commands-all-slots-us", collection.all.micros());
        if (samples) {
            totals.put("net-bytes-sampled-commands-selected-slots", collection.sampled.bytes());
        }
        if (selects) {
            totals.put("net-bytes-all-commands-selected-slots", collection.inSelectedSlots.bytes());
        }
        totals.put("net-bytes-all-commands-all-slots", collection.all.bytes());
        totals.put("collection-start-time-unix-ms", run.start().wallMillis());
        totals.put("collection-duration-ms", run.end().wallMillis() - run.start().wallMillis());
        if (options.cpu()) {
            totals.put("total-cpu-time-user-ms", run.end().userMillis() - run.start().userMillis());
            totals.put(
                    "total-cpu-time-sys-ms", run.end().systemMillis() - run.start().systemMillis());
        }
        if (options.net()) {
            totals.put("total-net-bytes", collection.sampled.bytes());
        }
        return totals;
    }

    private static BitSet keptSlots(RequestRoute route) {
        BitSet kept = new BitSet();
        IntStream.range(0, RequestRoute.SLOTS).filter(route::keepsSlot).forEach(kept::set);
        return kept;
    }

    /** Writes each run of slots as its first and its last, or a lone slot by itself. */
    private static void ranges(Reply reply, BitSet slots) {
        int start = reply.size();
        int count = 0;
        for (int first = slots.nextSetBit(0); first >= 0; count++) {
            int last = slots.nextClearBit(first) - 1;
            reply.array(first == last ? 1 : 2);
            reply.integer(first);
            if (first != last) {
                reply.integer(last);
            }
            first = slots.nextSetBit(last + 1);
        }
        reply.wrapInArray(start, count);
    }

    private static void keys(Reply reply, String name, List<WeightedKey> hottest) {
        reply.bulk(name);
        reply.array(2 * hottest.size());
        for (WeightedKey hot : hottest) {
            reply.bulk(hot.key());
            reply.integer(hot.weight());
        }
    }
}
