package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.blocking.ReadyKeys;
import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.command.Executor.OnLoss;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Room;
import dev.olivine.server.engine.Work;
import dev.olivine.server.session.Session;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * Makes a unit of a request that has passed its checks: finds room, locks shards, runs it, serves
 * whoever waited for its keys, and logs it. It keeps what the unit leaves for the reply.
 */
final class UnitRunner {
    private final Dispatch dispatch;
    private final Engine engine;
    private final Waiters waiters;
    private final Session session;
    private final Work work;
    private final Invoker invoker;
    private final Call call;
    private final Room room;
    private final PauseWait pauseWait;

    /** Null unless values may be on disk. */
    private final @Nullable ColdStart coldStart;

    /** Null unless the server is a node of a cluster. */
    private final @Nullable Route route;

    private @Nullable RequestReader pipeline;
    private @Nullable Blocked blocked;
    private long position;
    private boolean retriable;
    private boolean failable;

    UnitRunner(
            Dispatch dispatch, Invoker invoker, Work work, Fetcher fetcher, PauseWait pauseWait) {
        this.dispatch = dispatch;
        this.engine = dispatch.engine();
        this.waiters = dispatch.waiters();
        this.invoker = invoker;
        this.call = invoker.call;
        this.session = call.session();
        this.route = call.route();
        this.work = work;
        this.pauseWait = pauseWait;
        this.room = new Room(engine, work);
        this.coldStart =
                engine.keyspace().valuesOnDisk()
                        ? new ColdStart(dispatch.table(), call, work, fetcher, room)
                        : null;
    }

    void lookAheadIn(RequestReader pipeline) {
        this.pipeline = pipeline;
    }

    /** Ends a request, and returns the log position of its last unit, or 0 if it had none. */
    long finish() {
        call.forgetLargeRequest();
        if (coldStart != null) {
            coldStart.finish();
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
        Blocked resumed = Objects.requireNonNull(blocked);
        blocked = null;
        retriable = false;
        failable = true;
        work.unit().waitForMonopoly(true);
        try {
            int replyStart = session.reply().size();
            long seen = resumed.finish(work);
            invoker.meter.endWait(replyStart);
            return route == null ? seen : route.finish(seen);
        } finally {
            work.unit().waitForMonopoly(false);
        }
    }

    /** Gives up the request that is blocked or paused, if there is one. */
    void abandon() {
        if (blocked != null) {
            blocked.abandon(work);
            blocked = null;
        } else if (pauseWait.isHolding()) {
            session.abandonWait();
            var _ = pauseWait.release();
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
            invoker.run(command);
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

    /** Does the slow work that a command has asked for, and runs the command again. */
    void runAfter(Interlude interlude, Command command, Request request) {
        try (interlude) {
            engine.log().await(position);
            if (!engine.log().isKept(position)) {
                throw new CommandException("MISCONF the log failed while this command was running");
            }
            interlude.run();
            // BUSY would say that nothing has been done.
            work.unit().waitForMonopoly(true);
            run(command, request, null, true);
            while (pauseWait.isHolding()) {
                if (pauseWait.release() == null) {
                    throw new CommandException("IOERR the client was closed during a pause");
                }
                run(command, request, null, true);
            }
        } finally {
            work.unit().waitForMonopoly(false);
            call.pauseFor(null);
        }
    }

    /** Makes room for a request of some size, or throws why it may not run. */
    void admit(boolean writes, boolean grows, long bytes) {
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
        return coldStart != null && (command.readsValues || transaction != null)
                ? coldStart.begin(command, shardSet, transaction, pipeline)
                : work.begin(shardSet);
    }

    private boolean makeRoomForScript(long bytes) {
        engine.limit().awaitSnapshot(bytes);
        return room.make(bytes);
    }
}
