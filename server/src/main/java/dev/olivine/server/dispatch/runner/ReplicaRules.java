package dev.olivine.server.dispatch.runner;

import static dev.olivine.server.config.SettingCatalog.REPLICA;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.ReplicationRole.State;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** What a replica refuses its clients. */
final class ReplicaRules {
    private static final String READ_ONLY = "READONLY You can't write against a read only replica.";
    static final String STALE =
            "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private ReplicaRules() {}

    /** Whether it is a replica that has no link, and may not serve what it has. */
    static boolean isStale(ServerContext context) {
        State state = context.engine().role().state();
        return state.isReplica()
                && state != State.REPLICA
                && !context.settings().get(REPLICA.serveStaleData);
    }

    static void check(ServerContext context, Command command) {
        State state = context.engine().role().state();
        if (state.isReplica()) {
            checkOnReplica(context, command, state);
        }
    }

    private static void checkOnReplica(ServerContext context, Command command, State state) {
        if (command.writes && context.settings().get(REPLICA.readOnly)) {
            throw new CommandException(READ_ONLY);
        } else if (isStale(context) && !command.flags().contains(CommandFlag.STALE)) {
            throw new CommandException(STALE);
        } else if (state == State.LOADING && !command.flags().contains(CommandFlag.LOADING)) {
            throw new CommandException(ReplicationRole.LOADING_ERROR);
        }
    }

    /**
     * Checks again under a unit's locks, since the role may have changed on the way to them.
     *
     * @param refusal why the log takes no write, or null
     * @return why the unit may not write, or null
     */
    static @Nullable String enter(
            ServerContext context,
            LockedKeyspace locked,
            Command command,
            @Nullable Transaction transaction,
            @Nullable String refusal) {
        check(context, command);
        if (transaction != null) {
            for (Request queued : transaction.requests()) {
                check(context, Objects.requireNonNull(context.table().find(queued)));
            }
        }
        if (context.settings().get(REPLICA.readOnly)) {
            return READ_ONLY;
        }
        boolean mayWrite =
                command.writes
                        || command.mayWrite
                        || (transaction != null
                                && (transaction.writes() || transaction.mayWrite()));
        if (mayWrite && refusal == null) {
            // A write over a key that is only hidden would do something else in a replay.
            locked.useExpiry(ExpiryMode.REMOVE);
        }
        return refusal;
    }
}
