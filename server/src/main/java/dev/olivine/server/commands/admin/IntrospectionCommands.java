package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTable.Node;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.SecretArguments;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** COMMAND, which describes the command table to clients. */
public final class IntrospectionCommands {
    private final CommandTable table;
    private final EncodedDescriptions infos = new EncodedDescriptions(CommandInfo::write);
    private final EncodedDescriptions docs = new EncodedDescriptions(CommandDocs::write);

    public IntrospectionCommands(CommandTable table) {
        this.table = table;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                declare("command")
                        .minArity(1)
                        .tips(UNORDERED)
                        .summary("Describes every command's arity, flags and keys.")
                        .runs(this::info),
                declare("command|info [name...]")
                        .minArity(2)
                        .tips(UNORDERED)
                        .summary("Describes commands' arity, flags and keys.")
                        .runs(this::info),
                declare("command|count")
                        .arity(2)
                        .summary("Returns the number of commands.")
                        .runs(call -> call.reply().integer(table.topLevel().size())),
                declare("command|docs [name...]")
                        .minArity(2)
                        .tips(UNORDERED)
                        .summary("Describes what commands do, and their arguments.")
                        .differs(
                                "Has no `history`. `since` is a version of Redis, or else of Valkey"
                                        + " or Olivine.")
                        .runs(this::docs),
                declare("command|list [FILTERBY <MODULE name | ACLCAT category | PATTERN pattern>]")
                        .minArity(2)
                        .tips(UNORDERED)
                        .summary("Returns the names of commands.")
                        .runs(this::list),
                declare("command|getkeys command [argument...]")
                        .minArity(3)
                        .summary("Picks out the keys of a request.")
                        .hides(SecretArguments.from(3))
                        .runs(call -> keys(call, false)),
                declare("command|getkeysandflags command [argument...]")
                        .minArity(3)
                        .summary(
                                "Picks out the keys of a request, and says what it does with each.")
                        .hides(SecretArguments.from(3))
                        .runs(call -> keys(call, true)),
                HelpCommand.of(table, "command", CONNECTION));
    }

    private static CommandBuilder declare(String usage) {
        return control(usage).evenWhileLoading().in(CONNECTION);
    }

    private void info(Call call) {
        Reply reply = call.reply();
        if (!call.hasNext()) {
            reply.array(table.topLevel().size());
            table.topLevel().forEach(node -> infos.write(reply, node));
            return;
        }
        reply.array(call.remaining());
        while (call.hasNext()) {
            Node node = table.calledAs(call.nextText());
            if (node == null) {
                reply.nil();
            } else {
                infos.write(reply, node);
            }
        }
    }

    private void docs(Call call) {
        List<Node> nodes = new ArrayList<>(call.hasNext() ? List.of() : table.topLevel());
        while (call.hasNext()) {
            Node node = table.calledAs(call.nextText());
            if (node != null) {
                nodes.add(node);
            }
        }
        call.reply().map(nodes.size());
        nodes.forEach(node -> docs.write(call.reply(), node));
    }

    private void list(Call call) {
        Predicate<Command> filter =
                call.remaining() == 3 && call.accept("FILTERBY") ? filter(call) : _ -> true;
        call.expectEnd();
        List<String> names =
                table.all().stream().map(Node::command).filter(filter).map(Command::name).toList();
        call.reply().array(names.size());
        names.forEach(call.reply()::bulk);
    }

    private Predicate<Command> filter(Call call) {
        String kind = call.nextText().toLowerCase(Locale.ROOT);
        String operand = call.nextText().toLowerCase(Locale.ROOT);
        return switch (kind) {
            case "module" -> command -> isInModule(command, operand);
            case "aclcat" -> command -> CommandInfo.categories(command).contains("@" + operand);
            case "pattern" -> command -> Glob.matches(Bytes.of(operand), Bytes.of(command.name()));
            default -> throw CommandException.syntax();
        };
    }

    private boolean isInModule(Command command, String name) {
        CommandFamily.RedisModule module = table.moduleOf(command);
        return module != null && module.name().equalsIgnoreCase(name);
    }

    private void keys(Call call, boolean withFlags) {
        Request request = call.request().from(call.position());
        Command command = table.find(request);
        if (command == null) {
            throw CommandException.error("Invalid command specified");
        } else if (!command.hasKeys()) {
            throw CommandException.error("The command has no key arguments");
        } else if (!command.accepts(request.count())) {
            throw CommandException.error("Invalid number of arguments specified for command");
        }
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        for (KeySpec spec : command.keySpecs()) {
            int end = spec.end(request);
            if (end < 0 && !command.flags().contains(CommandFlag.NO_MANDATORY_KEYS)) {
                throw CommandException.error("Invalid arguments specified for command");
            }
            List<String> flags = command.keyUse(spec, request).flags();
            for (int index = spec.first(request); index < end; index += spec.step(), count++) {
                if (withFlags) {
                    reply.array(2);
                }
                reply.bulk(request.data(), request.offset(index), request.length(index));
                if (withFlags) {
                    reply.statusSet(flags);
                }
            }
        }
        reply.wrapInArray(start, count);
    }
}
