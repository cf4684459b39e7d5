package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.keyspace.BusyScriptGate;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether one client may make a request at all, by who it is and what state it and the
 * server are in. Each method throws the error to reply with.
 */
final class RequestChecks {
    private static final Logger LOG = LoggerFactory.getLogger(RequestChecks.class);

    private final CommandTable table;
    private final AccessControl accessControl;
    private final ReplicaRules replicaRules;
    private final BusyScriptGate busyScriptGate;
    private final ClientSession session;

    RequestChecks(
            CommandTable table,
            AccessControl accessControl,
            ReplicaRules replicaRules,
            BusyScriptGate busyScriptGate,
            ClientSession session) {
        this.table = table;
        this.accessControl = accessControl;
        this.replicaRules = replicaRules;
        this.busyScriptGate = busyScriptGate;
        this.session = session;
    }

    boolean isAuthenticated() {
        return accessControl.isAuthenticated(session);
    }

    /** Returns the error for a request that names no command. */
    CommandException unknown(Request request) {
        if (request.is(0, "post") || request.is(0, "host:")) {
            // A web page can make a browser post a body of commands to this port.
            LOG.warn("Closed a client that speaks HTTP, which may be a cross-protocol attack");
            session.closing().afterReply();
        }
        return isAuthenticated() ? table.unknown(request) : notAuthenticated();
    }

    /** Checks a request as it arrives. The errors come in Valkey's order. */
    void checkOnArrival(Command command, Request request) {
        if (!isAuthenticated() && !command.has(CommandFlag.NO_AUTH)) {
            throw notAuthenticated();
        } else if (!command.accepts(request.count())) {
            throw CommandException.wrongArity(command.name());
        } else if (session.isInSubscribedMode() && !command.runsWhenSubscribed()) {
            throw CommandException.error(
                    "Can't execute '"
                            + command.name()
                            + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are"
                            + " allowed in this context");
        }
        replicaRules.check(command);
        if (session.login().isRestricted()) {
            accessControl.check(session, command, request);
        }
        if (busyScriptGate.holdsRequests()) {
            busyScriptGate.awaitStall(); // The sleeper has every shard, so none is reserved.
            if (!command.has(CommandFlag.ALLOW_BUSY)) {
                busyScriptGate.refuseIfClosed();
            }
        }
    }

    /**
     * Checks a request that EXEC or a script is about to run, since the user's rules may have
     * changed.
     */
    void checkInUnit(Command command, Request request, boolean scripted) {
        if (session.login().isRestricted()) {
            accessControl.checkInUnit(session, command, request, scripted);
        }
    }

    private static CommandException notAuthenticated() {
        return new CommandException("NOAUTH Authentication required.");
    }
}
