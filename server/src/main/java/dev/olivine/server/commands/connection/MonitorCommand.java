package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.Command.control;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.session.ClientRegistry;

/** MONITOR. Its lines are delivered like pub/sub messages, under the same output limits. */
public final class MonitorCommand {
    private final ChannelRegistry channels;
    private final ClientRegistry clients;

    public MonitorCommand(ChannelRegistry channels, ClientRegistry clients) {
        this.channels = channels;
        this.clients = clients;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("monitor")
                        .admin()
                        .evenWhileLoading()
                        .summary("Sends a line for each command that any client runs.")
                        .differs(
                                "A monitor may still use keys, and is closed at the `pubsub` output"
                                        + " limit.")
                        .runsWithServer(this::monitor));
    }

    private void monitor(ServerCall call) {
        ClientRegistry.Client client = clients.of(call.session());
        if (call.inTransaction()) {
            throw CommandException.error("MONITOR isn't allowed for DENY BLOCKING client");
        } else if (client == null) {
            throw CommandException.error("MONITOR needs a connection");
        }
        Subscriber subscriber = client.subscriberOf(channels);
        // As in Valkey, a second MONITOR has no reply.
        if (!subscriber.isMonitor()) {
            subscriber.monitor();
            call.reply().ok();
        }
    }
}
