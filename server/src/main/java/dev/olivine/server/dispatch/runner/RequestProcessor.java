package dev.olivine.server.dispatch.runner;

import static dev.olivine.server.session.ServerCounters.Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.ClusterRoute;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.ReplicationRole.State;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.BusyScriptGate;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Objects;

/** Takes one client's requests: checks each, and then queues it or has it run as a unit. */
public final class RequestProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(RequestProcessor.class);

    /** What becomes of a reply if the log loses the position that it depends on. */
    public enum OnLoss {
        /** It shows no key. */
        KEEP,

        /** It is a read, and can be run again. */
        RETRY,

        FAIL
    }

    private final ServerContext context;
    private final CommandTable table;
    private final AccessControl accessControl;
    private final BusyScriptGate busyScriptGate;
    private final ClientSession session;
    private final UnitOfWork work;
    private final CommandInvoker invoker;
    private final Call call;
    private final PausedRequest pausedRequest;
    private final UnitRunner units;

    /** Null unless the server is a node of a cluster. */
    private final @Nullable ClusterRoute route;

    private boolean countsInBatches;
    private long editsBefore;

    /** An EXEC was refused while a script was busy, when its watch could not be ended. */
    private boolean watchIsStale;

    RequestProcessor(ServerContext context, ClientSession session) {
        this.context = context;
        this.table = context.table();
        this.accessControl = context.accessControl();
        this.busyScriptGate = context.engine().keyspace().busyScriptGate();
        this.session = session;
        DiskValueFetcher fetcher = new DiskValueFetcher(context.engine(), session.allowance());
        this.work = new UnitOfWork(context.engine(), fetcher, session.id());
        work.keyspace().waitForBusyScript(false);
        this.invoker = new CommandInvoker(context, session, work);
        this.call = invoker.call;
        ClusterRoute.Maker routes = context.routes();
        this.route = routes == null ? null : routes.routeFor(session, work);
        call.follow(route);
        call.hostScriptsIn(new ScriptHost(context, invoker, fetcher));
        this.pausedRequest = new PausedRequest(context, session);
        this.units = new UnitRunner(context, invoker, work, fetcher, pausedRequest);
    }

    /**
     * Tells where to see the requests that wait behind the one being run. From then on, calls are
     * counted in batches, each of which ends with {@link #publishCounts}.
     */
    public void lookAheadIn(RequestReader pipeline) {
        countsInBatches = true;
        units.lookAheadIn(pipeline);
    }

    public void publishCounts() {
        invoker.meter.publish();
    }

    /**
     * Runs a request and adds its reply to the session's. But if it leaves the session with a
     * waiter, the reply comes from {@link #resume}, and until then the request's bytes must stand
     * still.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long execute(Request request) {
        editsBefore = work.keyspace().edits();
        Command command = table.find(request);
        try {
            if (command == null) {
                throw unknown(request);
            }
            session.noteCommand(command.name());
            check(command, request);
            if (session.isRestricted()) {
                accessControl.check(session, command, request);
            }
            if (busyScriptGate.isHeld() || watchIsStale) {
                checkBusy(command);
            }
            if (route != null) {
                route.direct(command, request);
            }
            if (command.preparation != null) {
                command.preparation.accept(request);
            }
            Transaction transaction = session.transaction();
            if (transaction != null && command.scope != Command.Scope.ENDS_TRANSACTION) {
                enqueue(transaction, command, request);
            } else {
                units.run(command, request, isExec(command) ? transaction : null, true);
                UnlockedStep unlockedStep = call.unlockedStep();
                if (unlockedStep != null) {
                    units.runAfter(unlockedStep, command, request);
                }
            }
        } catch (CommandException refusal) {
            reject(command, refusal.reply());
        }
        TrackedClient tracker = session.tracker();
        if (tracker != null && session.transaction() == null && !pausedRequest.isHolding()) {
            tracker.endRequest();
        }
        return finish();
    }

    /** For a blocked client, before it settles down to wait. A failed log may end that wait. */
    public void prepareToWait() {
        units.prepareToWait();
    }

    /** About the reply to the latest request that had a log position. */
    public OnLoss onLoss() {
        return units.onLoss();
    }

    /**
     * Waits until the blocked request is over, and adds its reply, unless the client must close.
     * One that was paused is only now run, and may leave the session with a waiter again.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long resume() {
        if (pausedRequest.isHolding()) {
            Request paused = pausedRequest.release();
            long seen = paused == null ? 0 : execute(paused);
            units.forbidRetry();
            return seen;
        }
        return units.resume();
    }

    /** The error for the latest request, if its reply did not fit. OOM says that nothing ran. */
    public String overflowError() {
        return work.keyspace().edits() == editsBefore
                ? CommandException.REPLY_TOO_LARGE
                : "ERR the request has changed keys, but there is not enough memory for its reply";
    }

    /** Runs a read again, in the database that it ran in, whatever the client has done since. */
    public long retry(Request request, int database) {
        int selected = session.database();
        session.select(database);
        try {
            units.run(Objects.requireNonNull(table.find(request)), request, null, false);
        } catch (CommandException refusal) {
            invoker.error(refusal.reply());
        }
        session.select(selected);
        return finish();
    }

    public boolean isAuthenticated() {
        return accessControl.isAuthenticated(session);
    }

    LockedKeyspace locked() {
        return work.keyspace();
    }

    /** Drops the client's transaction and watch, and any request that is blocked. */
    public void reset() {
        invoker.meter.publish();
        work.keyspace().waitForBusyScript(true);
        units.abandon();
        session.endTransaction();
        unwatch();
        work.keyspace().waitForBusyScript(false);
    }

    private void unwatch() {
        work.begin(session.watch().shardSet());
        try {
            call.unwatch();
            watchIsStale = false;
        } finally {
            work.end();
        }
    }

    private void checkBusy(Command command) {
        if (!busyScriptGate.isHeld()) {
            unwatch();
        } else if (!command.flags().contains(CommandFlag.ALLOW_BUSY)) {
            busyScriptGate.refuseIfHeld();
        }
    }

    private long finish() {
        if (!countsInBatches) {
            publishCounts();
        }
        return units.finish();
    }

    private CommandException unknown(Request request) {
        if (request.is(0, "post") || request.is(0, "host:")) {
            // A web page can make a browser post a body of commands to this port.
            LOG.warn("Closed a client that speaks HTTP, which may be a cross-protocol attack");
            session.closeAfterReply();
        }
        return isAuthenticated() ? table.unknown(request) : notAuthenticated();
    }

    private void check(Command command, Request request) {
        if (!isAuthenticated() && !command.flags().contains(CommandFlag.NO_AUTH)) {
            throw notAuthenticated();
        } else if (!command.accepts(request.count())) {
            throw CommandException.wrongArity(command.name());
        } else if (session.isInSubscribedMode() && !command.runsWhenSubscribed) {
            throw CommandException.error(
                    "Can't execute '"
                            + command.name()
                            + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are"
                            + " allowed in this context");
        }
        ReplicaRules.check(context, command);
    }

    private void enqueue(Transaction transaction, Command command, Request request) {
        if (command.flags().contains(CommandFlag.NO_MULTI)) {
            throw CommandException.error(
                    "Command '" + command.name() + "' not allowed inside a transaction");
        }
        units.admit(command.writes, command.grows, request.size());
        if (!transaction.isDoomed()) {
            long cost = Transaction.cost(request);
            // A primary has run its transaction already, and only its allowance bounds that.
            if ((transaction.bytes() + cost) / 2
                            > context.settings().get(SettingCatalog.CLIENT_QUERY_BUFFER_LIMIT)
                    && context.engine().role().state() != State.REPLAYING) {
                context.counters().of(CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS).increment();
                session.closeAfterReply();
                throw CommandException.error(
                        "transaction is larger than client-query-buffer-limit");
            } else if (!session.allowance().reserve(cost)) {
                throw new CommandException("OOM not enough memory to queue this command");
            }
            call.read(request);
            transaction.add(request, units.shardSet(command), command.writes, command.grows);
            if (command.mayWrite) {
                transaction.noteScript();
            }
        }
        session.reply().status("QUEUED");
    }

    /** Answers a request that did not run. A transaction cannot go on without it. */
    private void reject(@Nullable Command command, String error) {
        if (command != null) {
            command.stats.reject();
        }
        Transaction transaction = session.transaction();
        if (command != null && isExec(command)) {
            if (busyScriptGate.isHeld()) {
                session.endTransaction();
                watchIsStale = true;
            } else {
                reset();
            }
            // Cluster clients act on these codes, and so must see them first.
            invoker.error(
                    error.matches("(MOVED|CROSSSLOT|CLUSTERDOWN) .*")
                            ? error
                            : "EXECABORT Transaction discarded because of: "
                                    + error.replaceFirst("^ERR ", ""));
        } else {
            if (transaction != null) {
                transaction.doom();
            }
            invoker.error(error);
        }
    }

    private static boolean isExec(Command command) {
        return command.scope == Command.Scope.ENDS_TRANSACTION && command.name().equals("exec");
    }

    private static CommandException notAuthenticated() {
        return new CommandException("NOAUTH Authentication required.");
    }
}
