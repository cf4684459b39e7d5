package dev.olivine.server.commands.admin;

import dev.olivine.server.dispatch.api.CommandTable.Node;
import dev.olivine.server.dispatch.api.UsageParser;
import dev.olivine.server.dispatch.api.UsageParser.Argument;
import dev.olivine.server.session.Reply;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes the reply of COMMAND DOCS, from which redis-cli and valkey-cli build their help and hints.
 */
final class CommandDocs {
    private final Reply reply;
    private final Node node;
    private int keysSeen;

    private CommandDocs(Reply reply, Node node) {
        this.reply = reply;
        this.node = node;
    }

    /** Writes a command's name and its description, as one pair of a map. */
    static void write(Reply reply, Node node) {
        reply.bulk(node.command().name());
        new CommandDocs(reply, node).write();
    }

    private void write() {
        List<Argument> arguments = UsageParser.parse(node.command().arguments());
        CommandFacts facts = CommandFacts.of(node.command());
        reply.map(
                (facts == null ? 2 : 4) + count(!arguments.isEmpty(), !node.children().isEmpty()));
        reply.field("summary", node.command().summary());
        reply.field("group", node.group());
        if (facts != null) {
            reply.field("since", facts.since());
            reply.field("complexity", facts.complexity());
        }
        writeArguments(arguments);
        if (!node.children().isEmpty()) {
            reply.bulk("subcommands");
            reply.map(node.children().size());
            node.children().forEach(child -> write(reply, child));
        }
    }

    private void writeArguments(List<Argument> arguments) {
        if (!arguments.isEmpty()) {
            reply.bulk("arguments");
            reply.array(arguments.size());
            arguments.forEach(this::writeArgument);
        }
    }

    private void writeArgument(Argument argument) {
        List<String> flags = new ArrayList<>();
        if (argument.optional()) {
            flags.add("optional");
        }
        if (argument.multiple()) {
            flags.add("multiple");
        }
        boolean key = argument.type().equals("key");
        reply.map(3 + count(key, !argument.keyword().isEmpty(), !flags.isEmpty()));
        reply.field("name", argument.name());
        reply.field("type", argument.type());
        if (argument.parts().isEmpty()) {
            reply.field("display_text", argument.name());
        }
        if (key) {
            reply.field(
                    "key_spec_index", Math.min(keysSeen++, node.command().keySpecs().size() - 1));
        }
        if (!argument.keyword().isEmpty()) {
            reply.field("token", argument.keyword());
        }
        if (!flags.isEmpty()) {
            reply.bulk("flags");
            reply.statusSet(flags);
        }
        writeArguments(argument.parts());
    }

    private static int count(Boolean... present) {
        return (int) Stream.of(present).filter(Boolean::booleanValue).count();
    }
}
