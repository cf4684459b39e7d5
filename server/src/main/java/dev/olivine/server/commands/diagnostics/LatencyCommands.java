package dev.olivine.server.commands.diagnostics;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.SUMMED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.server.telemetry.LatencySpikes;
import dev.olivine.server.telemetry.LatencySpikes.History;
import dev.olivine.server.telemetry.LatencySpikes.SpikeSample;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** LATENCY, which reports latency spikes and each command's latency histogram. */
public final class LatencyCommands {
    /** The upper bound of Valkey's first histogram bucket. Each later bound is twice the last. */
    private static final long FIRST_BUCKET_NANOS = 1024;

    private final LatencySpikes spikes;
    private final Settings settings;
    private final CommandTable table;

    public LatencyCommands(LatencySpikes spikes, Settings settings, CommandTable table) {
        this.spikes = spikes;
        this.settings = settings;
        this.table = table;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("latency").summary("Shows what has delayed clients.").container(),
                report("latency|latest")
                        .arity(2)
                        .summary("Returns each event's latest spike, and its worst.")
                        .differs(
                                "The [events](../operate/monitoring.md#latency-spikes) are"
                                        + " Olivine's own.")
                        .runs(this::latest),
                report("latency|history event")
                        .arity(3)
                        .summary("Returns an event's spikes, the worst of each second.")
                        .runs(this::history),
                report("latency|graph event")
                        .arity(3)
                        .summary("Draws an event's spikes.")
                        .differs("The bars lie across the page.")
                        .runs(this::graph),
                report("latency|doctor")
                        .arity(2)
                        .summary("Describes the spikes, and what to do about them.")
                        .runs(this::doctor),
                report("latency|histogram [command...]")
                        .minArity(2)
                        .summary("Returns how many calls of each command took up to each time.")
                        .runs(this::histograms),
                control("latency|reset [event...]")
                        .minArity(2)
                        .admin()
                        .evenWhileLoading()
                        .tips(TO_ALL_NODES, SUMMED)
                        .summary("Forgets the spikes of some events, or of all.")
                        .runs(this::reset),
                HelpCommand.of(table, "latency"));
    }

    private static CommandBuilder report(String usage) {
        return control(usage)
                .admin()
                .evenWhileLoading()
                .tips(NONDETERMINISTIC, TO_ALL_NODES, MERGED_SPECIALLY);
    }

    private void latest(Call call) {
        Map<LatencyEvent, History> histories = spikes.histories();
        Reply reply = call.reply();
        reply.array(histories.size());
        histories.forEach(
                (event, history) -> {
                    reply.array(6);
                    reply.bulk(event.label());
                    reply.integer(history.samples().getLast().seconds());
                    reply.integer(history.samples().getLast().millis());
                    reply.integer(history.maxMillis());
                    reply.integer(history.totalMillis());
                    reply.integer(history.count());
                });
    }

    private void history(Call call) {
        History history = spikes.histories().get(named(call.nextText()));
        List<SpikeSample> samples = history == null ? List.of() : history.samples();
        call.reply().array(samples.size());
        for (SpikeSample sample : samples) {
            call.reply().array(2);
            call.reply().integer(sample.seconds());
            call.reply().integer(sample.millis());
        }
    }

    private void graph(Call call) {
        String name = call.nextText();
        History history = spikes.histories().get(named(name));
        if (history == null) {
            throw CommandException.error("No samples available for event '" + name + "'");
        }
        call.reply().verbatim(SpikeReports.graph(name, history, call.now() / 1000));
    }

    private void doctor(Call call) {
        int threshold = settings.get(SettingCatalog.TELEMETRY.latencyThreshold);
        call.reply().verbatim(SpikeReports.diagnosis(spikes.histories(), threshold));
    }

    private void reset(Call call) {
        List<LatencyEvent> events =
                new ArrayList<>(call.hasNext() ? List.of() : List.of(LatencyEvent.values()));
        while (call.hasNext()) {
            LatencyEvent event = named(call.nextText());
            if (event != null) {
                events.add(event);
            }
        }
        call.reply().integer(events.stream().filter(spikes::reset).count());
    }

    private void histograms(Call call) {
        Map<String, Histogram> found = new TreeMap<>();
        if (!call.hasNext()) {
            table.topLevel().forEach(node -> collect(node, found));
        }
        while (call.hasNext()) {
            CommandTable.Node node = table.named(call.nextText());
            if (node != null) {
                collect(node, found);
            }
        }
        call.reply().map(found.size());
        found.forEach((name, times) -> describe(name, times, call.reply()));
    }

    private static void collect(CommandTable.Node node, Map<String, Histogram> found) {
        found.computeIfAbsent(node.command().name(), _ -> node.command().stats().totals().times());
        node.children().forEach(child -> collect(child, found));
    }

    private static void describe(String name, Histogram times, Reply reply) {
        Map<Long, Long> upToMicros = new LinkedHashMap<>();
        long counted = 0;
        for (long nanos = FIRST_BUCKET_NANOS; counted < times.getTotalCount(); nanos *= 2) {
            long calls = times.getCountBetweenValues(0, nanos);
            if (calls > counted) {
                upToMicros.put(times.highestEquivalentValue(nanos) / 1000, calls);
            }
            counted = calls;
        }
        reply.bulk(name);
        reply.map(2);
        reply.field("calls", counted);
        reply.bulk("histogram_usec");
        reply.map(upToMicros.size());
        upToMicros.forEach(
                (micros, calls) -> {
                    reply.integer(micros);
                    reply.integer(calls);
                });
    }

    private static @Nullable LatencyEvent named(String name) {
        return Arrays.stream(LatencyEvent.values())
                .filter(event -> event.label().equalsIgnoreCase(name))
                .findAny()
                .orElse(null);
    }
}
