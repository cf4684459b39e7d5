package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.KeyUse.NOT_A_KEY;
import static dev.olivine.server.events.pubsub.SubscriptionKind.CHANNEL;
import static dev.olivine.server.events.pubsub.SubscriptionKind.PATTERN;
import static dev.olivine.server.events.pubsub.SubscriptionKind.SHARD_CHANNEL;

import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.HelpCommand;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import java.util.List;

/** PUBLISH, SPUBLISH and PUBSUB. */
public final class PublishCommands {
    private static final Bytes PUBLISH = Bytes.of("PUBLISH");
    private static final Bytes SPUBLISH = Bytes.of("SPUBLISH");

    private final ChannelRegistry channels;

    public PublishCommands(ChannelRegistry channels) {
        this.channels = channels;
    }

    public CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "pubsub",
                declare("publish channel message")
                        .arity(3)
                        .fast()
                        .reaches(ExtraAccess.FIRST_CHANNEL)
                        .passedOn()
                        .summary("Sends a message to a channel, and counts who gets it.")
                        .runsWithServer(call -> publish(call, PUBLISH, CHANNEL)),
                declare("spublish shardchannel message")
                        .arity(3)
                        .key(NOT_A_KEY)
                        .fast()
                        .reaches(ExtraAccess.FIRST_CHANNEL)
                        .passedOn()
                        .summary("Sends a message to a shard channel, and counts who gets it.")
                        .runsWithServer(call -> publish(call, SPUBLISH, SHARD_CHANNEL)),
                control("pubsub").summary("Describes the subscriptions.").container(),
                declare("pubsub|channels [pattern]")
                        .minArity(2)
                        .summary("Returns the channels that have subscribers.")
                        .runsWithServer(call -> names(call, CHANNEL)),
                declare("pubsub|shardchannels [pattern]")
                        .minArity(2)
                        .summary("Returns the shard channels that have subscribers.")
                        .runsWithServer(call -> names(call, SHARD_CHANNEL)),
                declare("pubsub|numsub [channel...]")
                        .minArity(2)
                        .summary("Counts the subscribers of channels, leaving out patterns.")
                        .runsWithServer(call -> subscribers(call, CHANNEL)),
                declare("pubsub|shardnumsub [shardchannel...]")
                        .minArity(2)
                        .summary("Counts the subscribers of shard channels.")
                        .runsWithServer(call -> subscribers(call, SHARD_CHANNEL)),
                declare("pubsub|numpat")
                        .arity(2)
                        .summary("Counts the patterns that have subscribers.")
                        .runsWithServer(call -> call.reply().integer(channels.count(PATTERN))),
                HelpCommand.of(table, "pubsub"));
    }

    private static CommandBuilder declare(String usage) {
        return control(usage).pubsub().evenWhileLoading();
    }

    private void publish(ServerCall call, Bytes command, SubscriptionKind kind) {
        Bytes channel = call.nextBytes();
        Bytes message = call.nextBytes();
        call.reply().integer(channels.publish(kind, channel, message, call.finalPosition()));
        call.effects().passOnMessage(command, channel, message);
    }

    private void names(ServerCall call, SubscriptionKind kind) {
        if (call.remaining() > 1) {
            throw CommandException.error(
                    "unknown subcommand or wrong number of arguments for '%s'. Try PUBSUB HELP."
                            .formatted(call.request().text(1, Integer.MAX_VALUE)));
        }
        Bytes pattern = call.hasNext() ? call.nextBytes() : Bytes.of("*");
        List<Bytes> names =
                channels.names(kind).stream().filter(name -> Glob.matches(pattern, name)).toList();
        call.reply().array(names.size());
        names.forEach(call.reply()::bulk);
    }

    private void subscribers(ServerCall call, SubscriptionKind kind) {
        call.reply().array(2 * call.remaining());
        while (call.hasNext()) {
            Bytes name = call.nextBytes();
            call.reply().bulk(name);
            call.reply().integer(channels.subscribers(kind, name));
        }
    }
}
