package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.commands.transfer.DumpCommands;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTrait;

/**
 * The forms of commands that only a log or a replication stream holds, or that mean something else
 * there.
 */
public final class ReplayOnlyCommands {
    private ReplayOnlyCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "server",
                // An applier keeps a transaction together itself.
                marker("multi").is(CommandTrait.BEGINS_TRANSACTION).runs(_ -> {}),
                marker("exec").is(CommandTrait.RUNS_TRANSACTION).runs(_ -> {}),
                marker("ping").minArity(1).runs(_ -> {}),
                marker("select")
                        .arity(2)
                        .runsWithServer(call -> call.session().select(call.nextDatabase())),
                // Before version 7, Redis passes on its cache of scripts. Clients refill Olivine's
                // when they get NOSCRIPT.
                control("script").container(),
                ignored("script|load"),
                ignored("script|flush"),
                // A primary in a cluster of Valkey's tells its replicas which slots are moving.
                control("cluster").container(),
                ignored("cluster|setslot"),
                // A node of a cluster receives migrating keys under this name.
                DumpCommands.restoreAs("restore-asking"));
    }

    /** Declares a command that steers the stream, and is no write. */
    private static CommandBuilder marker(String name) {
        return control(name).is(CommandTrait.STEERS_STREAM).fast();
    }

    /** Declares a command that changes no data, and so leaves nothing in Olivine's log. */
    private static Command ignored(String name) {
        return write(name).minArity(2).runs(call -> call.reply().ok());
    }
}
