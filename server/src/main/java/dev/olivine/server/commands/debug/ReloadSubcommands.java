package dev.olivine.server.commands.debug;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.ReplicationRole;

import java.io.IOException;
import java.util.List;

/** The subcommands of DEBUG that send the data through its files and back. */
public final class ReloadSubcommands {
    private final Persistence persistence;
    private final ReplicationRole role;

    public ReloadSubcommands(Persistence persistence, ReplicationRole role) {
        this.persistence = persistence;
        this.role = role;
    }

    public List<DebugSubcommand> subcommands() {
        return List.of(
                new DebugSubcommand(
                        "RELOAD",
                        0,
                        Integer.MAX_VALUE,
                        ShardUse.UNLOCKED,
                        "Saves the dump, and loads it in place of the data.",
                        call -> reload(call, persistence.reloads()::throughDump)),
                new DebugSubcommand(
                        "LOADAOF",
                        0,
                        0,
                        ShardUse.UNLOCKED,
                        "Loads the append-only log in place of the data.",
                        call -> reload(call, persistence.reloads()::fromLog)));
    }

    private void reload(ServerCall call, IoStep reload) {
        if (call.hasNext()) {
            throw CommandException.error(
                    "DEBUG RELOAD has no MERGE, NOFLUSH or NOSAVE here: they would load data that"
                            + " the log and the replicas lack");
        } else if (call.route().isClustered()) {
            throw CommandException.error("Cannot reload in cluster mode");
        } else if (!persistence.hasDirectory()) {
            throw CommandException.error(NoDisk.REASON);
        } else if (role.isLoading()) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        }
        try {
            reload.run();
        } catch (IOException e) {
            throw CommandException.error("Cannot reload: " + DataException.describe(e));
        }
        call.reply().ok();
    }
}
