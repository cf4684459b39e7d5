package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.storage.keyspace.BusyScriptGate;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * The path of one client's requests. {@link #execute} and {@link #runUnit} hold it, top to bottom:
 *
 * <ol>
 *   <li><b>Parse:</b> the frontend has split the request into words, and the table finds its
 *       command. Keys are hashed and prefetched for many requests at a time.
 *   <li><b>Check</b> that this client may make it. Inside MULTI it is then only queued.
 *   <li><b>Admit</b> a write: wait for room in memory and in the log's queue, with no lock held.
 *   <li><b>Lock</b> the shards of its keys, all at once and in ascending order, unless the batch
 *       has {@linkplain #reserveShards reserved} them.
 *   <li><b>Run</b> its body, and then the blocked commands that it has made ready.
 *   <li><b>Log</b> its effects, still under the locks, so that the log's order is that of
 *       execution.
 *   <li><b>Reply:</b> the reply is in the session's buffer. The frontend sends it once the log has
 *       the position that is returned, so that nobody sees what a crash could take back.
 * </ol>
 *
 * <p>One thread at a time may use it.
 */
public final class RequestProcessor {
    /** What becomes of a reply if the log loses the position that it depends on. */
    public enum OnLoss {
        /** The reply shows no key, and is sent as it is. */
        KEEP,
        /** The request is a read, and is run again. */
        RETRY,
        /** The reply is replaced by the log's error. */
        FAIL
    }

    private final ClientSession session;
    private final CommandTable table;
    private final EffectLog log;
    private final UnitRunner units;
    private final UnitOfWork work;
    private final RunningCall call;
    private final ReplicaRules replicaRules;
    private final RequestChecks checks;
    private final TransactionQueue transactions;
    private final PausedRequest pausedRequest;
    private final BlockedCommand.Services blocking;
    private final CommandInvoker invoker;
    private final ScriptCommandRunner scripts;

    private final PipelineClock clock;
    private final SharedPrefetcher sharedPrefetcher;
    private @Nullable BlockedCommand blocked;
    private boolean countsInBatches;

    // These are about the latest request. They are booleans, as storing a reference costs a
    // barrier.
    private long editsBefore;
    private long position;
    private boolean retriesOnLoss;
    private boolean failsOnLoss;

    RequestProcessor(RequestProcessors server, ClientSession session) {
        Engine engine = server.engine;
        BusyScriptGate busyScriptGate = engine.keyspace().busyScriptGate();
        ErrorReplies errors = new ErrorReplies(server.counters, engine.abort());
        this.session = session;
        table = server.table;
        sharedPrefetcher = server.sharedPrefetcher;
        log = engine.log();
        units = new UnitRunner(engine, table, session, server.blockedClients, server.cluster);
        work = units.work;
        call = units.call;
        replicaRules = new ReplicaRules(engine.role(), server.settings, table, session);
        checks =
                new RequestChecks(
                        table, server.accessControl, replicaRules, busyScriptGate, session);
        transactions =
                new TransactionQueue(
                        session, units, busyScriptGate, server.settings, server.counters);
        pausedRequest = new PausedRequest(engine.pause(), server.blockedClients, table, session);
        blocking =
                new BlockedCommand.Services(
                        engine, server.blockedClients, server.accessControl, errors);
        invoker =
                new CommandInvoker(
                        table,
                        units,
                        checks,
                        errors,
                        new CommandMeter(server.telemetry, server.monitors, call));
        scripts =
                new ScriptCommandRunner(table, units, invoker, replicaRules, server.accessControl);
        clock = new PipelineClock(server.telemetry.coarseClock()::tickNumber);
        call.allowNesting(invoker::runQueued, scripts);
        work.keyspace().waitForBusyScript(false);
    }

    /**
     * Runs a request, and adds its reply to the session's. If it leaves the session blocked, the
     * reply comes from {@link #resume}, and until then the request's bytes must not change.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long execute(Request request) {
        editsBefore = work.keyspace().edits();
        retriesOnLoss = false;
        units.prefetcher.before(request);
        Command command = table.findAndNote(request); // Parse.
        try {
            if (command == null) {
                throw checks.unknown(request);
            }
            session.info().noteCommand(command.name());
            if (command.mayWaitUnlocked()) {
                endReservation();
            }
            checks.checkOnArrival(command, request); // Check.
            transactions.endStaleWatch();
            units.route.direct(command, request);
            command.prepare(request);

            Transaction open = session.multi().transaction();
            if (open != null && command.scope() != Command.Scope.ENDS_TRANSACTION) {
                transactions.enqueue(open, command, request);
            } else if (open != null && command.is(CommandTrait.RUNS_TRANSACTION)) {
                runTransaction(command, request, open);
            } else {
                runUnit(command, request, null, true);
                UnlockedStep step = call.unlockedStep();
                if (step != null) {
                    runUnlocked(step, command, request);
                }
            }
        } catch (CommandException refusal) {
            if (command != null) {
                command.stats().reject();
            }
            invoker.error(transactions.reject(command, refusal));
        }
        TrackedClient tracker = session.subscriptions().tracker();
        if (tracker != null
                && session.multi().transaction() == null
                && !pausedRequest.isHolding()) {
            tracker.endRequest();
            if (work.keyspace().edits() != editsBefore) {
                units.admission.evictExcess(); // Its next reply follows the invalidations.
            }
        }
        return endRequest(); // Reply.
    }

    /** Runs a request, or the transaction that it ends, as one unit of work. */
    private void runUnit(
            Command command, Request request, @Nullable Transaction transaction, boolean mayPause) {
        WriteNeeds needs = command.needs();
        long bytes = request.size();
        if (transaction != null && !transaction.hasFailed()) {
            needs = transaction.needs();
            bytes = transaction.bytes() / 2; // The other half is the log's copy.
            units.prefetcher.beforeExec(transaction);
        }
        boolean hasRoom = units.admit(needs, bytes); // Admit.

        long shardSet = units.read(command, request);
        String refusal = units.lock(command, shardSet, transaction, needs); // Lock.
        try {
            // A pause, a new role or a failed log may have begun while this waited for its locks.
            if (mayPause
                    && work.isPaused()
                    && pausedRequest.holdsBack(command, request, transaction)) {
                return;
            }
            refusal =
                    replicaRules.checkLocked(work.keyspace(), command, transaction, needs, refusal);
            if (needs.writes()) {
                units.admission.require(refusal, true);
            }
            if (needs.runsScript()) {
                scripts.begin(hasRoom, refusal);
            }

            ReadyKeys ready = units.observeWaiters(needs);
            invoker.run(command); // Run.
            units.serveWaiters(ready);

            BlockingRequest wanted = call.takeBlockingRequest();
            if (wanted != null) {
                blocked =
                        new BlockedCommand(
                                blocking,
                                command,
                                request,
                                wanted,
                                session,
                                shardSet,
                                work.keyspace().logPosition());
            }
        } finally {
            position = units.log(); // Log.
            retriesOnLoss = command.reads() && !command.blocks();
            failsOnLoss = needs.mayWrite() || command.blocks() || transaction != null;
        }
    }

    /** Runs EXEC, and then what its commands could not do while they held shards. */
    private void runTransaction(Command exec, Request request, Transaction transaction) {
        int replyStart = session.reply().size();
        runUnit(exec, request, transaction, true);
        List<Runnable> remaining = call.takeAfterTransaction();
        if (!remaining.isEmpty()) {
            endReservation();
            try {
                remaining.forEach(Runnable::run);
            } catch (CommandException failure) {
                session.reply().truncate(replyStart);
                invoker.error(failure.reply());
            }
        }
    }

    /** Does the slow work that a command has asked for, and then runs the command again. */
    private void runUnlocked(UnlockedStep step, Command command, Request request) {
        endReservation();
        try (step) {
            log.await(position);
            if (!log.isKept(position)) {
                throw new CommandException("MISCONF the log failed while this command was running");
            }
            step.run();
            work.keyspace().waitForBusyScript(true); // BUSY would say that nothing has been done.
            runUnit(command, request, null, true);
            while (pausedRequest.isHolding()) {
                if (pausedRequest.release() == null) {
                    throw new CommandException("IOERR the client was closed during a pause");
                }
                runUnit(command, request, null, true);
            }
        } finally {
            work.keyspace().waitForBusyScript(false);
            call.endUnlockedStep();
        }
    }

    /** Returns the log position of the request's last unit, or 0 if it had none. */
    private long endRequest() {
        if (!countsInBatches) {
            endBatch();
        }
        units.endRequest();
        long seen = position;
        position = 0;
        return seen;
    }

    /**
     * Waits until the log has what a blocked request saw. If that is lost, the wait ends with its
     * error.
     */
    public void prepareToWait() {
        if (blocked != null) {
            blocked.awaitLog();
        }
    }

    /**
     * Waits until the blocked request is over, and adds its reply, unless the client must close. A
     * request that a pause held, or that a wait asked for, is only now run, and may block the
     * session again.
     *
     * @return the log position that must be kept before the reply is sent
     */
    public long resume() {
        if (pausedRequest.isHolding()) {
            Request paused = pausedRequest.release();
            long seen = paused == null ? 0 : execute(paused);
            // The frontend no longer has the request, and so cannot run it again.
            failsOnLoss |= retriesOnLoss;
            retriesOnLoss = false;
            return seen;
        }
        BlockedCommand resumed = Objects.requireNonNull(blocked);
        blocked = null;
        retriesOnLoss = false;
        failsOnLoss = true;
        work.keyspace().waitForBusyScript(true);
        long seen;
        try {
            int replyStart = session.reply().size();
            seen = resumed.finish(work);
            invoker.meter.endWait(replyStart);
            seen = units.route.finish(seen);
        } finally {
            work.keyspace().waitForBusyScript(false);
        }
        Request retry = resumed.retry();
        return retry == null ? seen : execute(retry);
    }

    /** Says what to do with the latest reply if the log loses its position. */
    public OnLoss onLoss() {
        if (units.route.isClustered()) {
            return OnLoss.FAIL; // Only the next leader can run a read again.
        }
        return retriesOnLoss ? OnLoss.RETRY : failsOnLoss ? OnLoss.FAIL : OnLoss.KEEP;
    }

    /** Runs a read again, in the database that it ran in, whatever the client has done since. */
    public long retry(Request request, int database) {
        int selected = session.database();
        session.select(database);
        try {
            runUnit(Objects.requireNonNull(table.find(request)), request, null, false);
        } catch (CommandException refusal) {
            invoker.error(refusal.reply());
        }
        session.select(selected);
        // It may come after its batch has ended, and its time must not serve the next one.
        endBatch();
        return endRequest();
    }

    /**
     * Returns the error for the latest request, if its reply did not fit. OOM says that nothing
     * ran.
     */
    public String overflowError() {
        return work.keyspace().edits() == editsBefore
                ? CommandException.REPLY_TOO_LARGE
                : "ERR the request has changed keys, but there is not enough memory for its reply";
    }

    /**
     * Tells where to see the requests that wait behind the one being run. From then on, calls are
     * counted in batches, each of which ends with {@link #endBatch}.
     */
    public void lookAheadIn(RequestReader pipeline) {
        countsInBatches = true;
        work.keyspace().readClockOnlyIf(clock::needsReading);
        units.prefetcher.lookAheadIn(pipeline);
        units.route.lookAheadIn(pipeline);
    }

    /**
     * Prefetches for the few requests that have arrived, together with those of the connections
     * that read theirs while {@code letOthersRead} runs. With many requests it does nothing.
     */
    public void prefetchWithOthers(Runnable letOthersRead) {
        if (units.prefetcher.shareWith(sharedPrefetcher)) {
            letOthersRead.run();
            sharedPrefetcher.fetch();
        }
    }

    /**
     * Spares the requests that follow their own locks, for as long as none of them has to wait. See
     * {@link LockedKeyspace#reserveShards}. The caller must end that before it waits itself.
     */
    public void reserveShards() {
        // The other routes wait for a disk or for other nodes.
        if (units.route instanceof MemoryRoute) {
            work.keyspace().reserveShards();
        }
    }

    public void endReservation() {
        work.keyspace().endReservation();
    }

    /**
     * Lets INFO see the calls so far, and lets go of what was kept for the batch: its shards, its
     * time and its views.
     */
    public void endBatch() {
        invoker.meter.publish();
        clock.endBatch();
        endReservation();
        work.keyspace().views().clear();
    }

    /** Returns the command that a request names, or null. */
    public @Nullable Command find(Request request) {
        return table.find(request);
    }

    public boolean isAuthenticated() {
        return checks.isAuthenticated();
    }

    /**
     * Drops the client's transaction and watched keys, and any request that is blocked or paused.
     */
    public void reset() {
        endBatch();
        if (blocked != null) {
            work.keyspace().waitForBusyScript(true);
            blocked.abandon(work);
            blocked = null;
        } else if (pausedRequest.isHolding()) {
            session.blocking().abandon();
            var _ = pausedRequest.release();
        }
        transactions.discard();
    }
}
