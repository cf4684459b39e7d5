package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.ClusterRoute;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.dispatch.runner.RequestProcessor.OnLoss;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * Makes a unit of a request that has passed its checks: finds room, locks shards, runs it, serves
 * whoever waited for its keys, and logs it. It keeps what the unit leaves for the reply.
 */
final class UnitRunner {
    private final ServerContext context;
    private final Engine engine;
    private final BlockedClients blockedClients;
    private final ClientSession session;
    private final UnitOfWork work;
    private final CommandInvoker invoker;
    private final Call call;
    private final MemoryReclaimer reclaimer;
    private final PausedRequest pausedRequest;

    /** Null unless values may be on disk. */
    private final @Nullable DiskValuePreloader preloader;

    /** Null unless the server is a node of a cluster. */
    private final @Nullable ClusterRoute route;

    private @Nullable RequestReader pipeline;
    private @Nullable BlockedCommand blocked;
    private long position;
    private boolean retriable;
    private boolean failable;

    UnitRunner(
            ServerContext context,
            CommandInvoker invoker,
            UnitOfWork work,
            DiskValueFetcher fetcher,
            PausedRequest pausedRequest) {
        this.context = context;
        this.engine = context.engine();
        this.blockedClients = context.blockedClients();
        this.invoker = invoker;
        this.call = invoker.call;
        this.session = call.session();
        this.route = call.route();
        this.work = work;
        this.pausedRequest = pausedRequest;
        this.reclaimer = new MemoryReclaimer(engine, work);
        this.preloader =
                engine.keyspace().valuesOnDisk()
                        ? new DiskValuePreloader(context.table(), call, work, fetcher, reclaimer)
                        : null;
    }

    void lookAheadIn(RequestReader pipeline) {
        this.pipeline = pipeline;
    }

    /** Ends a request, and returns the log position of its last unit, or 0 if it had none. */
    long finish() {
        call.forgetLargeRequest();
        if (preloader != null) {
            preloader.finish();
        }
        long seen = position;
        position = 0;
        return seen;
    }

    /** About the reply to the latest request that had a log position. */
    OnLoss onLoss() {
        if (route != null) {
            return OnLoss.FAIL; // Only the next leader can run a read again.
        }
        return retriable ? OnLoss.RETRY : failable ? OnLoss.FAIL : OnLoss.KEEP;
    }

    /** Says that nobody has the latest request any more, to run it again. */
    void forbidRetry() {
        failable |= retriable;
        retriable = false;
    }

    void prepareToWait() {
        if (blocked != null) {
            blocked.awaitLog();
        }
    }

    /** Adds the reply of the request that blocked, and returns its log position. */
    long resume() {
        BlockedCommand resumed = Objects.requireNonNull(blocked);
        blocked = null;
        retriable = false;
        failable = true;
        work.keyspace().waitForBusyScript(true);
        try {
            int replyStart = session.reply().size();
            long seen = resumed.finish(work);
            invoker.meter.endWait(replyStart);
            return route == null ? seen : route.finish(seen);
        } finally {
            work.keyspace().waitForBusyScript(false);
        }
    }

    /** Gives up the request that is blocked or paused, if there is one. */
    void abandon() {
        if (blocked != null) {
            blocked.abandon(work);
            blocked = null;
        } else if (pausedRequest.isHolding()) {
            session.abandonWait();
            var _ = pausedRequest.release();
        }
    }

    void run(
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
        long locked = mayWrite ? blockedClients.withShardsOfWaiters(shardSet) : shardSet;
        String refusal = begin(command, locked, transaction);
        while (mayWrite && blockedClients.withShardsOfWaiters(locked) != locked) {
            // Someone began to wait in these shards just now. The set only grows, so this ends.
            work.end();
            locked = blockedClients.withShardsOfWaiters(locked);
            refusal = begin(command, locked, transaction);
        }
        try {
            if (mayPause
                    && work.isPaused()
                    && pausedRequest.holdsBack(command, request, transaction)) {
                return;
            } else if (engine.role().state().isReplica()) {
                refusal =
                        ReplicaRules.enter(context, work.keyspace(), command, transaction, refusal);
            }
            if (writes && refusal != null) {
                throw new CommandException(refusal);
            } else if (scripted) {
                call.scriptHost().begin(hadRoom, refusal);
            }
            ReadyKeys ready = mayWrite ? blockedClients.observe(work, locked) : null;
            invoker.run(command);
            if (ready != null) {
                work.endClientAttribution();
                ready.serve();
            }
            BlockingRequest blockingRequest = call.takeBlockingRequest();
            if (blockingRequest != null) {
                blocked =
                        new BlockedCommand(
                                context,
                                command,
                                request,
                                blockingRequest,
                                session,
                                shardSet,
                                work.keyspace().logPosition());
            }
        } finally {
            position = route == null ? work.end() : route.finish(work.end());
            retriable = command.reads && !command.blocks;
            failable = mayWrite || command.blocks || transaction != null;
        }
    }

    /** Does the slow work that a command has asked for, and runs the command again. */
    void runAfter(UnlockedStep unlockedStep, Command command, Request request) {
        try (unlockedStep) {
            engine.log().await(position);
            if (!engine.log().isKept(position)) {
                throw new CommandException("MISCONF the log failed while this command was running");
            }
            unlockedStep.run();
            // BUSY would say that nothing has been done.
            work.keyspace().waitForBusyScript(true);
            run(command, request, null, true);
            while (pausedRequest.isHolding()) {
                if (pausedRequest.release() == null) {
                    throw new CommandException("IOERR the client was closed during a pause");
                }
                run(command, request, null, true);
            }
        } finally {
            work.keyspace().waitForBusyScript(false);
            call.runUnlocked(null);
        }
    }

    /** Makes room for a request of some size, or throws why it may not run. */
    void admit(boolean writes, boolean grows, long bytes) {
        if (writes) {
            engine.limit().awaitSnapshot(grows ? bytes : 0);
        }
        boolean fits = !grows || reclaimer.make(bytes);
        String refusal = writes ? engine.log().refusal() : null;
        // While the log refuses writes no room can be made, so then the log is the cause.
        if (refusal != null) {
            throw new CommandException(refusal);
        } else if (!fits && !engine.pause().isOn()) {
            // In a pause nothing is evicted, and the write will be admitted again after it.
            throw CommandException.outOfMemory();
        }
    }

    /** Of the request that was last read. */
    long shardSet(Command command) {
        if (command.locksEveryShardIf != null && command.locksEveryShardIf.test(call.request())) {
            return Keyspace.ALL_SHARDS;
        } else if (command.scope == Command.Scope.KEYS) {
            return call.shardSet(command.keySpecs);
        }
        return command.scope == Command.Scope.EVERY_SHARD
                ? Keyspace.ALL_SHARDS
                : session.shardSet();
    }

    private @Nullable String begin(
            Command command, long shardSet, @Nullable Transaction transaction) {
        if (route != null) {
            return route.begin(shardSet);
        }
        return preloader != null && (command.readsValues || transaction != null)
                ? preloader.begin(command, shardSet, transaction, pipeline)
                : work.begin(shardSet);
    }

    private boolean makeRoomForScript(long bytes) {
        engine.limit().awaitSnapshot(bytes);
        return reclaimer.make(bytes);
    }
}
