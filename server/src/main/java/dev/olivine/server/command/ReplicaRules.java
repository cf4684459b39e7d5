package dev.olivine.server.command;

import static dev.olivine.server.settings.Catalog.REPLICA;

import dev.olivine.protocol.Request;
import dev.olivine.server.engine.Role;
import dev.olivine.server.engine.Role.Standing;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Expiry;
import dev.olivine.storage.Unit;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** What a replica refuses its clients. */
final class ReplicaRules {
    private static final String READ_ONLY = "READONLY You can't write against a read only replica.";
    static final String STALE =
            "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private ReplicaRules() {}

    /** Whether it is a replica that has no link, and may not serve what it has. */
    static boolean isStale(Dispatch dispatch) {
        Standing standing = dispatch.engine().role().standing();
        return standing.isReplica()
                && standing != Standing.REPLICA
                && !dispatch.settings().get(REPLICA.serveStaleData);
    }

    static void check(Dispatch dispatch, Command command) {
        Standing standing = dispatch.engine().role().standing();
        if (standing.isReplica()) {
            checkOnReplica(dispatch, command, standing);
        }
    }

    private static void checkOnReplica(Dispatch dispatch, Command command, Standing standing) {
        if (command.writes && dispatch.settings().get(REPLICA.readOnly)) {
            throw new CommandException(READ_ONLY);
        } else if (isStale(dispatch) && !command.flags().contains(Flag.STALE)) {
            throw new CommandException(STALE);
        } else if (standing == Standing.LOADING && !command.flags().contains(Flag.LOADING)) {
            throw new CommandException(Role.LOADING_ERROR);
        }
    }

    /**
     * Checks again under a unit's locks, since the role may have changed on the way to them.
     *
     * @param refusal why the log takes no write, or null
     * @return why the unit may not write, or null
     */
    static @Nullable String enter(
            Dispatch dispatch,
            Unit unit,
            Command command,
            @Nullable Transaction transaction,
            @Nullable String refusal) {
        check(dispatch, command);
        if (transaction != null) {
            for (Request queued : transaction.requests()) {
                check(dispatch, Objects.requireNonNull(dispatch.table().find(queued)));
            }
        }
        if (dispatch.settings().get(REPLICA.readOnly)) {
            return READ_ONLY;
        }
        boolean mayWrite =
                command.writes
                        || command.mayWrite
                        || (transaction != null
                                && (transaction.writes() || transaction.mayWrite()));
        if (mayWrite && refusal == null) {
            // A write over a key that is only hidden would do something else in a replay.
            unit.useExpiry(Expiry.REMOVE);
        }
        return refusal;
    }
}
