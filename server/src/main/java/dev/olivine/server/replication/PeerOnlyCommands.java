package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.commands.transfer.DumpCommands;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFamily;

/**
 * What the peers put in a log or a replication stream for their own purposes. Only a replay and a
 * replica have these commands.
 */
public final class PeerOnlyCommands {
    private PeerOnlyCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "server",
                // Before version 7, Redis passes on its cache of scripts. Clients refill Olivine's
                // when they get NOSCRIPT.
                control("script").container(),
                ignored("script|load"),
                ignored("script|flush"),
                // A primary in a cluster of Valkey's tells its replicas which slots are moving.
                control("cluster").container(),
                ignored("cluster|setslot"),
                // These are the settings of XADD IDMP, which a snapshot's reader passes over too.
                ignored("xcfgset"),
                // A node of a cluster receives migrating keys under this name.
                DumpCommands.restoreAs("restore-asking"));
    }

    /** Declares a command that changes no data, and so leaves nothing in Olivine's log. */
    private static Command ignored(String name) {
        return write(name).minArity(2).runs(call -> call.reply().ok());
    }
}
