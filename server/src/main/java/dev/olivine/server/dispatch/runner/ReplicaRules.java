package dev.olivine.server.dispatch.runner;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.protocol.Request;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.Set;

/**
 * What the server refuses one client because it is a replica, lacks replicas, or is still starting.
 */
final class ReplicaRules {
    private static final String READ_ONLY = "READONLY You can't write against a read only replica.";
    private static final String STALE =
            "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private static final String NO_REPLICAS = "NOREPLICAS Not enough good replicas to write.";

    private final ReplicationRole role;
    private final Settings settings;
    private final CommandTable table;
    private final ClientSession session;

    ReplicaRules(
            ReplicationRole role, Settings settings, CommandTable table, ClientSession session) {
        this.session = session;
        this.role = role;
        this.settings = settings;
        this.table = table;
    }

    /** Checks a request as it arrives. */
    void check(Command command) {
        if (role.isStarting() && !command.has(CommandFlag.LOADING)) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        } else if (role.state().isReplica()) {
            redirectIfWanted(command);
            checkOnReplica(command);
        } else if (role.lacksReplicas() && command.needs().writes()) {
            throw new CommandException(NO_REPLICAS);
        }
    }

    /**
     * Checks a script's command. Replicas were counted as it began, so that it is not cut in two.
     */
    void checkInScript(Command command) {
        if (role.state().isReplica()) {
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
            return refusal == null && role.lacksReplicas() ? NO_REPLICAS : refusal;
        }
        redirectIfWanted(command);
        checkOnReplica(command);
        if (transaction != null) {
            for (Request queued : transaction.requests()) {
                Command queuedCommand = Objects.requireNonNull(table.find(queued));
                redirectIfWanted(queuedCommand);
                checkOnReplica(queuedCommand);
            }
        }
        if (settings.get(REPLICA.readOnly)) {
            return READ_ONLY;
        } else if (needs.mayWrite() && refusal == null) {
            // A write over a key that is only hidden would do something else in a replay.
            locked.useExpiry(ExpiryMode.REMOVE);
            role.noteLocalWrite();
        }
        return refusal;
    }

    /** A client that has sent CLIENT CAPA redirect is served by a replica only after READONLY. */
    private void redirectIfWanted(Command command) {
        Set<ClientFlag> flags = session.flags();
        if (flags.contains(ClientFlag.FOLLOWS_REDIRECTS)
                && (command.needs().writes()
                        || (command.reads() && !flags.contains(ClientFlag.READONLY)))) {
            throw new CommandException(role.redirection(), CommandException.ErrorKind.REDIRECTION);
        }
    }

    private void checkOnReplica(Command command) {
        if (command.needs().writes() && settings.get(REPLICA.readOnly)) {
            throw new CommandException(READ_ONLY);
        }
        if (!command.has(CommandFlag.STALE)) {
            requireFresh();
        }
        if (role.state() == RoleState.LOADING
                && !command.has(CommandFlag.LOADING)
                && !command.is(CommandTrait.ENDS_FULL_SYNC)) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        }
    }
}
