package dev.olivine.server.dispatch.runner;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.protocol.Request;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** What a replica, or a server that is still starting, refuses its clients. */
final class ReplicaRules {
    private static final String READ_ONLY = "READONLY You can't write against a read only replica.";
    private static final String STALE =
            "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private final ReplicationRole role;
    private final Settings settings;
    private final CommandTable table;

    ReplicaRules(ReplicationRole role, Settings settings, CommandTable table) {
        this.role = role;
        this.settings = settings;
        this.table = table;
    }

    void check(Command command) {
        if (role.isStarting() && !command.has(CommandFlag.LOADING)) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        } else if (role.state().isReplica()) {
            checkOnReplica(command);
        }
    }

    /** Throws on a replica that has no link, and may not serve what it has. */
    void requireFresh() {
        RoleState state = role.state();
        if (state.isReplica()
                && state != RoleState.REPLICA
                && !settings.get(REPLICA.serveStaleData)) {
            throw new CommandException(STALE);
        }
    }

    /**
     * Checks again under a unit's locks, since the role may have changed on the way to them.
     *
     * @param refusal why the log takes no write, or null
     * @return why the unit may not write, or null
     */
    @Nullable String checkLocked(
            LockedKeyspace locked,
            Command command,
            @Nullable Transaction transaction,
            WriteNeeds needs,
            @Nullable String refusal) {
        if (!role.state().isReplica()) {
            return refusal;
        }
        checkOnReplica(command);
        if (transaction != null) {
            for (Request queued : transaction.requests()) {
                checkOnReplica(Objects.requireNonNull(table.find(queued)));
            }
        }
        if (settings.get(REPLICA.readOnly)) {
            return READ_ONLY;
        } else if (needs.mayWrite() && refusal == null) {
            // A write over a key that is only hidden would do something else in a replay.
            locked.useExpiry(ExpiryMode.REMOVE);
        }
        return refusal;
    }

    private void checkOnReplica(Command command) {
        if (command.needs().writes() && settings.get(REPLICA.readOnly)) {
            throw new CommandException(READ_ONLY);
        }
        if (!command.has(CommandFlag.STALE)) {
            requireFresh();
        }
        if (role.state() == RoleState.LOADING && !command.has(CommandFlag.LOADING)) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        }
    }
}
