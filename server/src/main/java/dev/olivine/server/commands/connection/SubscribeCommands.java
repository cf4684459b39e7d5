package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.KeyUse.NOT_A_KEY;
import static dev.olivine.server.events.pubsub.SubscriptionKind.CHANNEL;
import static dev.olivine.server.events.pubsub.SubscriptionKind.PATTERN;
import static dev.olivine.server.events.pubsub.SubscriptionKind.SHARD_CHANNEL;

import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.ExtraAccess;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** The commands that start and end subscriptions. Each name gets a confirmation of its own. */
public final class SubscribeCommands {
    private final ChannelRegistry channels;
    private final ClientRegistry clients;

    public SubscribeCommands(ChannelRegistry channels, ClientRegistry clients) {
        this.channels = channels;
        this.clients = clients;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "pubsub",
                listening("subscribe channel...", 2)
                        .reaches(ExtraAccess.channels(false))
                        .summary("Listens to channels.")
                        .runsWithServer(call -> subscribe(call, CHANNEL)),
                listening("psubscribe pattern...", 2)
                        .reaches(ExtraAccess.channels(true))
                        .summary("Listens to the channels that match patterns.")
                        .runsWithServer(call -> subscribe(call, PATTERN)),
                listening("ssubscribe shardchannel...", 2)
                        .allKeys(NOT_A_KEY)
                        .reaches(ExtraAccess.channels(false))
                        .summary("Listens to shard channels.")
                        .runsWithServer(call -> subscribe(call, SHARD_CHANNEL)),
                listening("unsubscribe [channel...]", 1)
                        .summary("Stops listening to some channels, or to all.")
                        .runsWithServer(call -> unsubscribe(call, CHANNEL)),
                listening("punsubscribe [pattern...]", 1)
                        .summary("Stops listening to some patterns, or to all.")
                        .runsWithServer(call -> unsubscribe(call, PATTERN)),
                listening("sunsubscribe [shardchannel...]", 1)
                        .is(CommandTrait.UNSUBSCRIBES)
                        .allKeys(NOT_A_KEY)
                        .summary("Stops listening to some shard channels, or to all.")
                        .runsWithServer(call -> unsubscribe(call, SHARD_CHANNEL)));
    }

    private static CommandBuilder listening(String usage, int minArity) {
        return control(usage)
                .minArity(minArity)
                .pubsub()
                .evenWhileLoading()
                .flags(NOSCRIPT)
                .evenWhenSubscribed();
    }

    private void subscribe(ServerCall call, SubscriptionKind kind) {
        if (kind == SHARD_CHANNEL && call.inTransaction()) {
            throw CommandException.error("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
        }
        Subscriber subscriber = subscriber(call);
        List<Bytes> added = new ArrayList<>();
        while (call.hasNext()) {
            Bytes name = call.nextBytes();
            int before = subscriber.count(kind);
            if (!subscriber.add(kind, name)) {
                added.forEach(undone -> subscriber.remove(kind, undone));
                throw new CommandException("OOM not enough memory for these subscriptions");
            } else if (!call.session().login().mayHear(kind, name)) {
                // The permission was revoked after this command's ACL check, and the revoking
                // command may have missed this subscription.
                subscriber.close();
                call.session().closing().afterReply();
                return;
            } else if (subscriber.count(kind) > before) {
                added.add(name);
            }
            confirm(call.reply(), kind.subscribe(), name, count(subscriber, kind));
        }
    }

    private void unsubscribe(ServerCall call, SubscriptionKind kind) {
        Subscriber subscriber = subscriber(call);
        List<Bytes> names = new ArrayList<>(call.hasNext() ? List.of() : subscriber.names(kind));
        while (call.hasNext()) {
            names.add(call.nextBytes());
        }
        for (Bytes name : names) {
            subscriber.remove(kind, name);
            if (!call.inTransaction()) {
                // Send the queued messages first, because a client expects none after the
                // confirmation.
                subscriber.pushQueue().deliver(call.reply(), Integer.MAX_VALUE);
            }
            confirm(call.reply(), kind.unsubscribe(), name, count(subscriber, kind));
        }
        if (names.isEmpty()) {
            confirm(call.reply(), kind.unsubscribe(), null, count(subscriber, kind));
        }
    }

    private Subscriber subscriber(ServerCall call) {
        Subscriber subscriber = call.session().subscriptions().subscriber();
        if (subscriber == null) {
            ClientRegistry.Client client = clients.of(call.session());
            if (client == null) {
                throw CommandException.error(
                        "subscriptions need a connection; in process, only publishing works");
            }
            subscriber = client.subscriberOf(channels);
        }
        if (!call.inTransaction()) {
            call.session().replyMode().exempt();
        }
        return subscriber;
    }

    /**
     * Returns the count for a confirmation. Shard channels are counted apart from the other kinds.
     */
    private static int count(Subscriber subscriber, SubscriptionKind kind) {
        return kind == SHARD_CHANNEL
                ? subscriber.count(SHARD_CHANNEL)
                : subscriber.count(CHANNEL) + subscriber.count(PATTERN);
    }

    private static void confirm(Reply reply, String command, @Nullable Bytes name, int count) {
        reply.push(3);
        reply.bulk(command);
        if (name == null) {
            reply.nil();
        } else {
            reply.bulk(name);
        }
        reply.integer(count);
    }
}
