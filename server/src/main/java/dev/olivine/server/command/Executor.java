package dev.olivine.server.command;

import static dev.olivine.server.session.Counters.Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.access.User;
import dev.olivine.server.blocking.ReadyKeys;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Role.Standing;
import dev.olivine.server.engine.Room;
import dev.olivine.server.engine.Work;
import dev.olivine.server.measure.Pulse;
import dev.olivine.server.session.Counters;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.settings.Catalog;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.tracking.Tracker;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Monopoly;
import dev.olivine.storage.Unit;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Objects;

/** Runs one client's requests: checks each, locks what it needs, runs it and logs it. */
public final class Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Executor.class);

    /** What becomes of a reply if the log loses the position that it depends on. */
    public enum OnLoss {
        /** It shows no key. */
        KEEP,

        /** It is a read, and can be run again. */
        RETRY,

        FAIL
    }

    private final Dispatch dispatch;
    private final Engine engine;
    private final Waiters waiters;
    private final Faults faults;
    private final CommandTable table;
    private final Settings settings;
    private final Counters counters;
    private final Guard guard;
    private final Session session;
    private final Work work;
    private final Call call;
    private final Meter meter;
    private final Room room;
    private final PauseWait pauseWait;
    private final Monopoly monopoly;

    /** Null unless values may be on disk. */
    private final @Nullable ColdStart coldStart;

    /** Null unless the server is a node of a cluster. */
    private final @Nullable Route route;

    private @Nullable RequestReader pipeline;
    private @Nullable Blocked blocked;
    private long position;
    private boolean retriable;
    private boolean failable;
    private long editsBefore;

    /** An EXEC was refused while a script was busy, when its watch could not be ended. */
    private boolean watchIsStale;

    Executor(Dispatch dispatch, Session session) {
        this.dispatch = dispatch;
        this.engine = dispatch.engine();
        this.waiters = dispatch.waiters();
        this.faults = new Faults(dispatch);
        this.table = dispatch.table();
        this.settings = dispatch.settings();
        this.counters = dispatch.counters();
        this.guard = dispatch.guard();
        this.session = session;
        Fetcher fetcher = new Fetcher(engine, session.allowance());
        this.work = new Work(engine, fetcher, session.id());
        this.pauseWait = new PauseWait(dispatch, session);
        this.call = new Call(engine.keyspace(), session, work, this::runQueued);
        this.meter = new Meter(dispatch, session, call);
        this.room = new Room(engine, work);
        this.monopoly = engine.keyspace().monopoly();
        work.unit().waitForMonopoly(false);
        Route.Maker routes = dispatch.routes();
        this.route = routes == null ? null : routes.routeFor(session, work);
        call.follow(route);
        call.hostScriptsIn(new ScriptHost(this, table, call, fetcher));
        this.coldStart =
                engine.keyspace().valuesOnDisk()
                        ? new ColdStart(table, call, work, fetcher, room)
                        : null;
    }

    /**
     * Tells where to see the requests that wait behind the one being run. From then on, calls are
     * counted in batches, each of which ends with {@link #publishCounts}.
     */
    public void lookAheadIn(RequestReader pipeline) {
        this.pipeline = pipeline;
    }

    public void publishCounts() {
        meter.publish();
    }

    /**
     * Runs a request and adds its reply to the session's. But if it leaves the session with a
     * waiter, the reply comes from {@link #resume}, and until then the request's bytes must stand
     * still.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long execute(Request request) {
        position = 0;
        editsBefore = work.unit().edits();
        Command command = table.find(request);
        try {
            if (command == null) {
                throw unknown(request);
            }
            session.noteCommand(command.name());
            check(command, request);
            if (session.isRestricted()) {
                guard.check(session, command, request);
            }
            if (monopoly.isHeld() || watchIsStale) {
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
                runUnit(command, request, isExec(command) ? transaction : null, true);
                Interlude interlude = call.interlude();
                if (interlude != null) {
                    runAfter(interlude, command, request);
                }
            }
        } catch (CommandException refusal) {
            reject(command, refusal.reply());
        }
        Tracker tracker = session.tracker();
        if (tracker != null && session.transaction() == null && !pauseWait.isHolding()) {
            tracker.endRequest();
        }
        finish();
        return position;
    }

    /** For a blocked client, before it settles down to wait. A failed log may end that wait. */
    public void prepareToWait() {
        if (blocked != null) {
            blocked.awaitLog();
        }
    }

    /**
     * Waits until the blocked request is over, and adds its reply, unless the client must close.
     * One that was paused is only now run, and may leave the session with a waiter again.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long resume() {
        if (pauseWait.isHolding()) {
            Request paused = pauseWait.release();
            long seen = paused == null ? 0 : execute(paused);
            // Whoever resumes no longer has the request, to run it again.
            failable |= retriable;
            retriable = false;
            return seen;
        }
        Blocked resumed = Objects.requireNonNull(blocked);
        blocked = null;
        retriable = false;
        failable = true;
        work.unit().waitForMonopoly(true);
        try {
            int replyStart = session.reply().size();
            long seen = resumed.finish(work);
            meter.endWait(replyStart);
            return route == null ? seen : route.finish(seen);
        } finally {
            work.unit().waitForMonopoly(false);
        }
    }

    /** About the reply to the latest request that had a log position. */
    public OnLoss onLoss() {
        if (route != null) {
            return OnLoss.FAIL; // Only the next leader can run a read again.
        }
        return retriable ? OnLoss.RETRY : failable ? OnLoss.FAIL : OnLoss.KEEP;
    }

    /** The error for the latest request, if its reply did not fit. OOM says that nothing ran. */
    public String overflowError() {
        return work.unit().edits() == editsBefore
                ? CommandException.REPLY_TOO_LARGE
                : "ERR the request has changed keys, but there is not enough memory for its reply";
    }

    /** Runs a read again, in the database that it ran in, whatever the client has done since. */
    public long retry(Request request, int database) {
        int selected = session.database();
        session.select(database);
        position = 0;
        try {
            runUnit(Objects.requireNonNull(table.find(request)), request, null, false);
        } catch (CommandException refusal) {
            error(refusal.reply());
        }
        finish();
        session.select(selected);
        return position;
    }

    public boolean isAuthenticated() {
        return guard.isAuthenticated(session);
    }

    boolean permits(Command command, Request request) {
        User user = session.user();
        return user == null || guard.judge(user, command, request, session.shownDatabase()) == null;
    }

    boolean isStale() {
        return ReplicaRules.isStale(dispatch);
    }

    Unit unit() {
        return work.unit();
    }

    /** Drops the client's transaction and watch, and any request that is blocked. */
    public void reset() {
        meter.publish();
        work.unit().waitForMonopoly(true);
        if (blocked != null) {
            blocked.abandon(work);
            blocked = null;
        } else if (pauseWait.isHolding()) {
            session.abandonWait();
            var _ = pauseWait.release();
        }
        session.endTransaction();
        unwatch();
        work.unit().waitForMonopoly(false);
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
        if (!monopoly.isHeld()) {
            unwatch();
        } else if (!command.flags().contains(Flag.ALLOW_BUSY)) {
            monopoly.refuseIfHeld();
        }
    }

    private void finish() {
        if (pipeline == null) {
            meter.publish();
        }
        call.forgetLargeRequest();
        if (coldStart != null) {
            coldStart.finish();
        }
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
        if (!isAuthenticated() && !command.flags().contains(Flag.NO_AUTH)) {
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
        checkRole(command);
    }

    void checkRole(Command command) {
        if (engine.role().standing().isReplica()) {
            ReplicaRules.check(dispatch, command);
        }
    }

    private void enqueue(Transaction transaction, Command command, Request request) {
        if (command.flags().contains(Flag.NO_MULTI)) {
            throw CommandException.error(
                    "Command '" + command.name() + "' not allowed inside a transaction");
        }
        admit(command.writes, command.grows, request.size());
        if (!transaction.isDoomed()) {
            long cost = Transaction.cost(request);
            // A primary has run its transaction already, and only its allowance bounds that.
            if ((transaction.bytes() + cost) / 2 > settings.get(Catalog.CLIENT_QUERY_BUFFER_LIMIT)
                    && engine.role().standing() != Standing.REPEATER) {
                counters.of(CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS).increment();
                session.closeAfterReply();
                throw CommandException.error(
                        "transaction is larger than client-query-buffer-limit");
            } else if (!session.allowance().reserve(cost)) {
                throw new CommandException("OOM not enough memory to queue this command");
            }
            call.read(request);
            transaction.add(request, shardSet(command), command.writes, command.grows);
            if (command.mayWrite) {
                transaction.noteScript();
            }
        }
        session.reply().status("QUEUED");
    }

    private void runUnit(
            Command command, Request request, @Nullable Transaction transaction, boolean mayPause) {
        boolean writes = command.writes;
        if (transaction != null && !transaction.isDoomed()) {
            writes = transaction.writes();
            admit(writes, transaction.grows(), transaction.bytes() / 2);
        } else if (writes) {
            admit(true, command.grows, request.size());
        }
        boolean scripted = command.mayWrite || (transaction != null && transaction.mayWrite());
        boolean hadRoom = scripted && makeRoomForScript(request.size());
        boolean mayWrite = writes || scripted;
        if (mayWrite) {
            engine.log().awaitRoom();
        }
        call.read(request);
        long shardSet = shardSet(command);
        call.prefetchKeys(session.database());
        long locked = mayWrite ? waiters.widen(shardSet) : shardSet;
        String refusal = begin(command, locked, transaction);
        while (mayWrite && waiters.widen(locked) != locked) {
            // Someone began to wait in these shards just now. The set only grows, so this ends.
            work.end();
            locked = waiters.widen(locked);
            refusal = begin(command, locked, transaction);
        }
        try {
            if (mayPause && work.isFrozen() && pauseWait.holdsBack(command, request, transaction)) {
                return;
            } else if (engine.role().standing().isReplica()) {
                refusal = ReplicaRules.enter(dispatch, work.unit(), command, transaction, refusal);
            }
            if (writes && refusal != null) {
                throw new CommandException(refusal);
            } else if (scripted) {
                call.scriptHost().begin(hadRoom, refusal);
            }
            ReadyKeys ready = mayWrite ? waiters.observe(work, locked) : null;
            run(command);
            if (ready != null) {
                work.disown();
                ready.serve();
            }
            Wish wish = call.takeWish();
            if (wish != null) {
                blocked =
                        new Blocked(
                                dispatch,
                                command,
                                request,
                                wish,
                                session,
                                shardSet,
                                work.unit().logPosition());
            }
        } finally {
            position = route == null ? work.end() : route.finish(work.end());
            retriable = command.reads && !command.blocks;
            failable = mayWrite || command.blocks || transaction != null;
        }
    }

    private void runAfter(Interlude interlude, Command command, Request request) {
        try (interlude) {
            engine.log().await(position);
            if (!engine.log().isKept(position)) {
                throw new CommandException("MISCONF the log failed while this command was running");
            }
            interlude.run();
            // BUSY would say that nothing has been done.
            work.unit().waitForMonopoly(true);
            runUnit(command, request, null, true);
            while (pauseWait.isHolding()) {
                if (pauseWait.release() == null) {
                    throw new CommandException("IOERR the client was closed during a pause");
                }
                runUnit(command, request, null, true);
            }
        } finally {
            work.unit().waitForMonopoly(false);
            call.pauseFor(null);
        }
    }

    private @Nullable String begin(
            Command command, long shardSet, @Nullable Transaction transaction) {
        if (route != null) {
            return route.begin(shardSet);
        }
        return coldStart != null && (command.readsValues || transaction != null)
                ? coldStart.begin(command, shardSet, transaction, pipeline)
                : work.begin(shardSet);
    }

    private void admit(boolean writes, boolean grows, long bytes) {
        if (writes) {
            engine.limit().awaitSnapshot(grows ? bytes : 0);
        }
        boolean fits = !grows || room.make(bytes);
        String refusal = writes ? engine.log().refusal() : null;
        // While the log refuses writes no room can be made, so then the log is the cause.
        if (refusal != null) {
            throw new CommandException(refusal);
        } else if (!fits && !engine.pause().isOn()) {
            // In a pause nothing is evicted, and the write will be admitted again after it.
            throw CommandException.outOfMemory();
        }
    }

    private boolean makeRoomForScript(long bytes) {
        engine.limit().awaitSnapshot(bytes);
        return room.make(bytes);
    }

    private long shardSet(Command command) {
        if (command.locksEveryShardIf != null && command.locksEveryShardIf.test(call.request())) {
            return Keyspace.ALL_SHARDS;
        } else if (command.scope == Command.Scope.KEYS) {
            return call.shardSet(command.keySpecs);
        }
        return command.scope == Command.Scope.EVERY_SHARD
                ? Keyspace.ALL_SHARDS
                : session.shardSet();
    }

    private void runQueued(Request request) {
        Command command = Objects.requireNonNull(table.find(request));
        if (session.isRestricted()) {
            String denial = guard.checkInUnit(session, command, request, call.inScript());
            if (denial != null) {
                error(denial);
                return;
            }
        }
        call.read(request);
        // A transaction is admitted by the size of its requests, and what they build can be far
        // larger.
        if (command.grows && engine.limit().isOverCeiling(work.unit().usedBytes())) {
            error(CommandException.outOfMemory().reply());
        } else {
            run(command);
        }
        work.settleClaims();
    }

    private void run(Command command) {
        Reply reply = session.reply();
        int replyStart = reply.size();
        long edits = work.unit().edits();
        Request request = call.request();
        Pulse.Beat beat = meter.beat();
        long started = meter.begin(command, request);
        try {
            if (session.tracker() == null && !session.isNoTouch()) {
                call.run(command);
            } else {
                runWithCare(command);
            }
        } catch (RuntimeException | Error e) {
            if (!reply.overflowed()) {
                reply.truncate(replyStart);
            }
            faults.answer(command, e, work.unit().edits() != edits, reply);
        }
        meter.end(command, request, beat, started, replyStart);
        session.countCommand();
    }

    /** For a client that has tracking or NO-TOUCH on. */
    private void runWithCare(Command command) {
        work.followTracking(); // It may have been turned on earlier in this transaction.
        work.unit().countUses(!session.isNoTouch() || command.name().equals("touch"));
        try {
            call.run(command);
        } finally {
            work.unit().countUses(true);
            Tracker tracker = session.tracker();
            // A script's own commands come here in their turn.
            if (tracker != null
                    && command.reads
                    && !command.flags().contains(Flag.NOSCRIPT)
                    && tracker.remembersReads()) {
                call.forEachKey(command.keySpecs, tracker::remember);
            }
        }
    }

    /** Answers a request that did not run. A transaction cannot go on without it. */
    private void reject(@Nullable Command command, String error) {
        if (command != null) {
            command.tally.reject();
        }
        Transaction transaction = session.transaction();
        if (command != null && isExec(command)) {
            if (monopoly.isHeld()) {
                session.endTransaction();
                watchIsStale = true;
            } else {
                reset();
            }
            // Cluster clients act on these codes, and so must see them first.
            error(
                    error.matches("(MOVED|CROSSSLOT|CLUSTERDOWN) .*")
                            ? error
                            : "EXECABORT Transaction discarded because of: "
                                    + error.replaceFirst("^ERR ", ""));
        } else {
            if (transaction != null) {
                transaction.doom();
            }
            error(error);
        }
    }

    void error(String text) {
        faults.error(text, session.reply());
    }

    private static boolean isExec(Command command) {
        return command.scope == Command.Scope.ENDS_TRANSACTION && command.name().equals("exec");
    }

    private static CommandException notAuthenticated() {
        return new CommandException("NOAUTH Authentication required.");
    }
}
