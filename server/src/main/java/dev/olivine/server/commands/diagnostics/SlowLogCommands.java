package dev.olivine.server.commands.diagnostics;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.SUMMED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.session.Reply;
import dev.olivine.server.telemetry.CommandLog;
import dev.olivine.server.telemetry.Telemetry;

import java.util.List;

/** COMMANDLOG, and SLOWLOG, which is the older name for one of its three logs. */
public final class SlowLogCommands {
    private static final String TYPES = "<SLOW|LARGE-REQUEST|LARGE-REPLY>";
    private static final String BAD_COUNT = "count should be greater than or equal to -1";
    private static final int DEFAULT_COUNT = 10;

    private final Telemetry telemetry;

    public SlowLogCommands(Telemetry telemetry) {
        this.telemetry = telemetry;
    }

    public CommandFamily family(CommandTable table) {
        CommandLog slow = telemetry.slow();
        return new CommandFamily(
                "server",
                control("slowlog").summary("Shows the commands that were slow.").container(),
                get("slowlog|get [count]").minArity(2).runs(this::getSlow),
                length("slowlog|len").arity(2).runs(call -> call.reply().integer(slow.size())),
                reset("slowlog|reset").arity(2).runs(call -> reset(call, slow)),
                HelpCommand.of(table, "slowlog"),
                control("commandlog")
                        .summary("Shows the commands that were slow or large.")
                        .container(),
                get("commandlog|get count " + TYPES).arity(4).runs(this::get),
                length("commandlog|len " + TYPES)
                        .arity(3)
                        .runs(call -> call.reply().integer(nextLog(call).size())),
                reset("commandlog|reset " + TYPES)
                        .arity(3)
                        .runs(call -> reset(call, nextLog(call))),
                HelpCommand.of(table, "commandlog"));
    }

    private static CommandBuilder get(String usage) {
        return onLog(usage)
                .tips(TO_ALL_NODES, NONDETERMINISTIC)
                .summary("Returns the log's newest entries, or with -1 all.");
    }

    private static CommandBuilder length(String usage) {
        return onLog(usage)
                .tips(TO_ALL_NODES, SUMMED, NONDETERMINISTIC)
                .summary("Returns how many entries the log has.");
    }

    private static CommandBuilder reset(String usage) {
        return onLog(usage).tips(TO_ALL_NODES, ALL_SUCCEED).summary("Empties the log.");
    }

    /** Declares a subcommand. Unlike other admin commands, these are allowed in scripts. */
    private static CommandBuilder onLog(String usage) {
        return control(usage)
                .flags(CommandFlag.ADMIN)
                .evenWhileLoading()
                .in(AclCategory.ADMIN, DANGEROUS);
    }

    private void getSlow(Call call) {
        if (call.remaining() > 1) {
            throw CommandException.error(
                    "unknown subcommand or wrong number of arguments for '"
                            + call.request().text(1, Byte.MAX_VALUE)
                            + "'. Try SLOWLOG HELP.");
        }
        long count = call.hasNext() ? nextCount(call) : DEFAULT_COUNT;
        list(telemetry.slow().newest(count), call.reply());
    }

    private void get(Call call) {
        long count = nextCount(call);
        list(nextLog(call).newest(count), call.reply());
    }

    private static void reset(Call call, CommandLog log) {
        log.clear();
        call.reply().ok();
    }

    private static void list(List<CommandLog.LoggedCommand> entries, Reply reply) {
        reply.array(entries.size());
        for (CommandLog.LoggedCommand entry : entries) {
            reply.array(6);
            reply.integer(entry.id());
            reply.integer(entry.seconds());
            reply.integer(entry.value());
            reply.array(entry.words().size());
            entry.words().forEach(reply::bulk);
            reply.bulk(entry.address());
            reply.bulk(entry.client());
        }
    }

    private static long nextCount(Call call) {
        long count = call.nextLong(BAD_COUNT);
        if (count < -1) {
            throw CommandException.error(BAD_COUNT);
        }
        return count == -1 ? Long.MAX_VALUE : count;
    }

    private CommandLog nextLog(Call call) {
        if (call.accept("SLOW")) {
            return telemetry.slow();
        } else if (call.accept("LARGE-REQUEST")) {
            return telemetry.largeRequests();
        } else if (call.accept("LARGE-REPLY")) {
            return telemetry.largeReplies();
        }
        throw CommandException.error(
                "type should be one of the following: slow, large-request, large-reply");
    }
}
