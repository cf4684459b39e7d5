package dev.olivine.server.connection;

import static dev.olivine.server.command.Command.control;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.pubsub.Channels;
import dev.olivine.server.pubsub.Subscriber;
import dev.olivine.server.session.Clients;

/** MONITOR. A monitor gets its lines as a subscriber gets messages, under the same limits. */
public final class MonitorCommand {
    private final Channels channels;
    private final Clients clients;

    public MonitorCommand(Channels channels, Clients clients) {
        this.channels = channels;
        this.clients = clients;
    }

    public Family family() {
        return new Family(
                "server",
                control("monitor")
                        .admin()
                        .anytime()
                        .summary("Sends a line for each command that any client runs.")
                        .differs(
                                "A monitor may still use keys, and is closed at the `pubsub` output"
                                        + " limit.")
                        .runs(this::monitor));
    }

    private void monitor(Call call) {
        Clients.Client client = clients.of(call.session());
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
