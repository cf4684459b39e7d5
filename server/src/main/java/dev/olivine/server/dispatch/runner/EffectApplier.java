package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.FollowedPosition;
import dev.olivine.persistence.log.Replayer;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ReplicationRole;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.server.telemetry.Telemetry;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Applies effects that were decided earlier or elsewhere: those of a log, of a primary or of a
 * cluster's leader. They run through the bodies and the {@linkplain UnitRunner stages} of a
 * client's commands, but no client's checks apply, nothing expires, and replies are thrown away.
 *
 * <p>The sources differ only in who could see half of a transaction, and so in {@link Isolation}.
 * One thread at a time may use an applier.
 */
public final class EffectApplier implements Replayer {
    /** How the commands between MULTI and EXEC are kept together. */
    public enum Isolation {
        /** Each runs alone. This is for a log that is loaded while no client runs. */
        NONE,
        /**
         * Every shard is locked from MULTI to EXEC. This is for a source that has the whole
         * transaction at hand, which is then not copied.
         */
        LOCK_EVERY_SHARD,
        /**
         * They are queued, run as one unit at EXEC, and rolled back if one fails. This is for a
         * stream, which can stall or break off anywhere.
         */
        QUEUE
    }

    private final Engine engine;
    private final CommandTable table;
    private final Isolation isolation;
    private final ClientSession session;
    private final UnitRunner units;
    private final LockedKeyspace everyShard;
    private CompletableFuture<?> stopped = new CompletableFuture<>();
    private @Nullable CommandMeter meter;
    private final FollowedPosition followed = new FollowedPosition();
    private long streamOffset;
    private Runnable countError = () -> {};

    /**
     * Starts in database 0.
     *
     * @param engine one that {@linkplain ReplicationRole.RoleState#REPLAYING replays}
     * @param blockedClients null while the server loads, when it has no clients
     * @param allowance the memory for a queued transaction, and for values that come from disk
     */
    public EffectApplier(
            Engine engine,
            CommandTable table,
            Isolation isolation,
            @Nullable BlockedClients blockedClients,
            MemoryAllowance allowance) {
        this.engine = engine;
        this.table = table;
        this.isolation = isolation;
        this.session = new ClientSession(0, allowance);
        this.units = new UnitRunner(engine, table, session, blockedClients, null);
        this.everyShard = LockedKeyspace.ignoringExpiry(engine.keyspace(), ValueSupplier.NONE);
    }

    /** Has MONITOR and the slow log show what is applied, and counts the commands that fail. */
    public void reportTo(Telemetry telemetry, ChannelRegistry monitors, Runnable countError) {
        this.countError = countError;
        meter = new CommandMeter(telemetry, monitors, units.call);
    }

    /** Lets the statistics show every command that has been applied so far. */
    public void publishCounts() {
        if (meter != null) {
            meter.publish();
        }
    }

    @Override
    public void lookAheadIn(RequestReader source) {
        units.prefetcher.lookAheadIn(source);
    }

    public int database() {
        return session.database();
    }

    public void select(int database) {
        session.select(database);
    }

    /**
     * Returns whether a transaction is being queued, so that not all that was given has been
     * applied.
     */
    public boolean isQueueing() {
        return session.multi().transaction() != null;
    }

    @Override
    public @Nullable String replay(Request request, long address) {
        byte[] onDisk = address == ValueLocation.NO_ADDRESS ? new byte[0] : request.data();
        units.work.keyspace().tiering().loadFrom(onDisk, address - request.start());
        try {
            var _ = apply(request);
            return null;
        } catch (ApplyException e) {
            return table.find(request) == null
                    ? String.valueOf(e.getMessage()).strip()
                            + " (if an extension provides this command, register that extension)"
                    : e.getMessage();
        }
    }

    /**
     * Applies the next command, or queues it. It waits for a busy script, and for the end of CLIENT
     * PAUSE.
     *
     * @return the log position of what it wrote, or 0
     */
    public long apply(Request given) throws ApplyException {
        try {
            return runOrQueue(given);
        } catch (ApplyException e) {
            if (!e.isPassing()) {
                countError.run();
            }
            throw e;
        }
    }

    private long runOrQueue(Request given) throws ApplyException {
        units.prefetcher.before(given);
        Command command = table.find(given);
        if (isolation == Isolation.QUEUE && (command == null || !belongsInStream(command, given))) {
            throw new ApplyException(given, "Olivine has no such write command", false);
        } else if (command == null) {
            throw new ApplyException(given, table.unknown(given).reply(), false);
        } else if (!command.accepts(given.count())) {
            throw new ApplyException(
                    given, CommandException.wrongArity(command.name()).reply(), false);
        }
        Request request = command.fromPeer(given);
        command.prepare(request);
        if (command.is(CommandTrait.BEGINS_TRANSACTION)) {
            beginTransaction(request);
        }
        Transaction queue = session.multi().transaction();
        if (queue != null) {
            enqueue(queue, command, request);
        }
        if (!command.is(CommandTrait.RUNS_TRANSACTION)) {
            return queue != null ? 0 : runUnit(command, request, null);
        }
        try {
            // Redis 6.2 can send an EXEC with no MULTI, which its own replicas ignore.
            return queue == null ? 0 : runUnit(command, request, queue);
        } finally {
            abandonTransaction();
        }
    }

    /**
     * As {@link #apply}, for a primary's command that ends at an offset. The log keeps that too.
     */
    public long applyFromStream(Request request, long endOffset) throws ApplyException {
        streamOffset = endOffset;
        units.work.effects().setFollowed(followed);
        return apply(request);
    }

    /** Drops the queue or the locks of a transaction whose EXEC will not come. */
    public void abandonTransaction() {
        session.multi().end();
        everyShard.unlock();
    }

    /** Takes an event that ends any wait for CLIENT PAUSE, with an {@link ApplyException}. */
    public void stopPausingAt(CompletableFuture<?> event) {
        stopped = event;
    }

    private static boolean belongsInStream(Command command, Request request) {
        return command.is(CommandTrait.STEERS_STREAM)
                || (command.isPassedOn(request) && !command.blocks());
    }

    private void beginTransaction(Request request) throws ApplyException {
        if (isQueueing() || everyShard.holdsEveryShard()) {
            throw new ApplyException(request, "ERR MULTI calls can not be nested", false);
        }
        switch (isolation) {
            case NONE -> {}
            case LOCK_EVERY_SHARD -> everyShard.lock(Keyspace.ALL_SHARDS);
            case QUEUE -> session.multi().begin();
        }
    }

    private void enqueue(Transaction queue, Command command, Request request)
            throws ApplyException {
        if (!session.multi().reserve(Transaction.cost(request))) {
            throw ApplyException.tooLarge(request);
        }
        queue.add(request, units.read(command, request), command.needs());
    }

    private long runUnit(Command command, Request request, @Nullable Transaction queue)
            throws ApplyException {
        WriteNeeds needs = queue == null ? command.needs() : queue.needs();
        try {
            lock(command, request, queue, needs);
            long position;
            try {
                ReadyKeys ready = units.observeWaiters(needs);
                if (queue == null) {
                    run(command);
                } else {
                    runAllOrNothing(queue);
                }
                followed.set(streamOffset, session.database());
                units.serveWaiters(ready);
            } finally {
                position = units.log();
            }
            return position;
        } catch (CommandException refusal) {
            throw new ApplyException(
                    request,
                    refusal.reply(),
                    refusal.kind() == CommandException.ErrorKind.LOG_REFUSAL);
        } finally {
            units.endRequest();
        }
    }

    /** Admits a unit and locks its shards, once it may write. If this throws, none is locked. */
    private void lock(
            Command command, Request request, @Nullable Transaction queue, WriteNeeds needs)
            throws ApplyException {
        while (true) {
            var _ = units.admit(needs, queue == null ? request.size() : queue.bytes() / 2);
            long shardSet = units.read(command, request) | (queue == null ? 0 : queue.shardSet());
            String refusal = units.lock(command, shardSet, queue, needs);
            boolean isStopping = engine.keyspace().busyScriptGate().isAbandoned();
            boolean isPaused =
                    units.work.isPaused()
                            && PausedRequest.forbids(
                                    engine.pause(), table, command, request, queue);
            if (!isStopping && !isPaused && (refusal == null || !needs.writes())) {
                return;
            }
            units.work.end();
            units.admission.require(needs.writes() ? refusal : null, true);
            if (isStopping || (isPaused && !engine.pause().awaitEnd(session.id(), stopped))) {
                throw new ApplyException(request, "ERR the server or its link is stopping", true);
            }
        }
    }

    /**
     * A primary sends only what succeeded, so a part of its transaction is a state that it never
     * had.
     */
    private void runAllOrNothing(Transaction queue) throws ApplyException {
        int database = session.database();
        units.work.keyspace().allowRollBack();
        try {
            for (Request request : queue.requests()) {
                units.call.read(request);
                run(Objects.requireNonNull(table.find(request)));
                units.work.settleClaims();
            }
        } catch (ApplyException e) {
            units.work.rollBack();
            session.select(database);
            throw e.inTransaction();
        }
    }

    /** Runs a command on the request that the call has read. */
    private void run(Command command) throws ApplyException {
        Request request = units.call.request();
        long edits = units.work.keyspace().edits();
        session.reply().clear();
        try {
            units.admission.requireHeapFor(command);
            if (meter == null) {
                command.run(units.call);
            } else {
                meter.runMetered(command);
            }
        } catch (RuntimeException | Error e) {
            if (units.work.keyspace().edits() != edits || e instanceof Error) {
                engine.abort().accept(e);
            }
            throw new ApplyException(request, ErrorReplies.describe(command, e), false);
        }
    }
}
