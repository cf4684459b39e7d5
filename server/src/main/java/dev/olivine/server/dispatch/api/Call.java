package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.runner.BlockedCommand;
import dev.olivine.server.dispatch.runner.ScriptHost;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One run of a command: its arguments, its database and its reply.
 *
 * <p>The shards that the command declared are locked. If it changes a key, the request goes to the
 * log as it came, unless the command says otherwise with {@link #logAs}. It must do so whenever the
 * request would do something else on another day.
 */
public final class Call extends Arguments {
    /** Small amounts are claimed together. */
    private static final int CLAIM_BYTES = 256 * 1024;

    private final ClientSession session;
    private final UnitOfWork work;
    private final Consumer<Request> queuedRunner;
    private long unclaimedBytes;
    private boolean logged;
    private boolean queued;
    private boolean scripted;
    private @Nullable ScriptHost scriptHost;
    private @Nullable ClusterRoute route;
    private @Nullable BlockingRequest blockingRequest;
    private @Nullable UnlockedStep unlockedStep;

    public Call(
            Keyspace keyspace,
            ClientSession session,
            UnitOfWork work,
            Consumer<Request> queuedRunner) {
        super(keyspace);
        this.session = session;
        this.work = work;
        this.queuedRunner = queuedRunner;
    }

    /** Runs a command on the request that was last read, and notes its effect. */
    public void run(Command command) {
        Request request = request();
        int database = session.database();
        long edits = keyspace().edits();
        logged = false;
        unclaimedBytes = 0;
        event(command.event);
        if (command.isSubcommand) {
            seek(2);
        }
        command.body.accept(this);
        if (command.writes && !logged && keyspace().edits() != edits) {
            work.logAsItCame(database, request);
        }
    }

    public ClientSession session() {
        return session;
    }

    public Reply reply() {
        return session.reply();
    }

    public LockedKeyspace keyspace() {
        return work.keyspace();
    }

    /** The client's selected database. */
    public Database db() {
        return work.keyspace().database(session.database());
    }

    /** The same, or on a cluster's node, the groups that make it up. Lock every shard. */
    public List<Database> databases() {
        return route == null ? List.of(db()) : route.databases();
    }

    @Override
    public int checkDatabase(long index) {
        // A cluster has only database 0, which for any request is that of its group.
        return super.checkDatabase(
                !keyspace.isPartitioned() ? index : index == 0 ? session.database() : -1);
    }

    /** Null unless the server is a node of a cluster. */
    public @Nullable ClusterRoute route() {
        return route;
    }

    public void follow(@Nullable ClusterRoute route) {
        this.route = route;
    }

    /** Logs a request for one of the {@link #databases}, in place of this one. */
    public void logIn(Database db, Request other) {
        logged = true;
        work.effects().add(db.index(), other);
    }

    /** Logs nothing, because the unit has undone all that it changed. Not in a transaction. */
    public void logNothing() {
        logged = true;
        work.effects().clear();
    }

    /** Logs a command in place of the request. The words must not be views of stored values. */
    public void logAs(Bytes... words) {
        logged = true;
        work.effects().add(session.database(), words);
    }

    /** Logs another request in place of this one. */
    public void logAs(Request other) {
        logged = true;
        work.effects().add(session.database(), other);
    }

    /** Stores a string, and logs the plain SET that does the same at any later time. */
    public void putAndLog(Key key, Bytes value, long deadline) {
        logged = true;
        work.logSet(session.database(), key, value, db().put(key, value, deadline));
    }

    /** Stores a string that is in the request, with no deadline. */
    public void putArgument(Key key, Bytes value) {
        if (keyspace.valuesOnDisk()) {
            // Only a SET of its own tells the entry where in the log its value is.
            putAndLog(key, value, Entry.NO_DEADLINE);
        } else {
            db().put(key, value, Entry.NO_DEADLINE);
        }
    }

    /** Deletes a key if it exists, and logs a DEL in place of the request. */
    public void deleteAndLog(Key key) {
        if (db().delete(key)) {
            logAs(UnitOfWork.DEL, key);
        }
    }

    /**
     * Makes sure of memory that the request's own size does not account for.
     *
     * @throws CommandException if the heap cannot spare it
     */
    public void requireMemory(long bytes) {
        if (bytes > 0 && !work.claim(bytes)) {
            throw CommandException.outOfMemory();
        }
    }

    /** Makes sure that a string can be written to, up to an offset. */
    public void requireRoomToPatch(Key key, int end) {
        requireStorable(end);
        requireMemory(db().patchCost(key, end));
    }

    /** Makes sure that a string of this length is allowed. */
    public void requireStorable(int length) {
        if (length > work.maxStringBytes()) {
            throw new CommandException(
                    "OOM with values on disk and this heap, a string is at most "
                            + work.maxStringBytes()
                            + " bytes; raise maxmemory");
        }
    }

    /** As {@link #requireMemory}, for a result that grows by small steps. */
    public void spend(long bytes) {
        unclaimedBytes += bytes;
        if (unclaimedBytes >= CLAIM_BYTES) {
            requireMemory(unclaimedBytes);
            unclaimedBytes = 0;
        }
    }

    /** Stops the command if its reply so far did not fit. Ask before taking away what it shows. */
    public void requireReply() {
        if (reply().overflowed()) {
            throw new CommandException(CommandException.REPLY_TOO_LARGE);
        }
    }

    /** Stops the command at once if a reply of this size could not fit. */
    public void requireRoomForReply(long bytes) {
        if (!session.allowance().reserve(bytes)) {
            throw new CommandException(CommandException.REPLY_TOO_LARGE);
        }
        session.allowance().release(bytes);
    }

    /** Names the keyspace event of the writes that follow. With null, the command gives its own. */
    public void event(@Nullable String name) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.name(name);
        }
    }

    /** Gives a keyspace event of the generic class, which no change implies. */
    public void announce(String name, Database db, Key key) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.publishGeneric(db.index(), key, name);
        }
    }

    /** The same, of a type's class. */
    public void announce(ValueType type, String name, Key key) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.publishTyped(type, session.database(), key, name);
        }
    }

    /** As {@link #requireMemory}, for bytes that are logged and not in the request. */
    public void requireLogMemory(long bytes) {
        // The effect is held until the unit ends, and then copied.
        if (!work.claimToTheEnd(2 * bytes)) {
            throw CommandException.outOfMemory();
        }
    }

    /** Replies with a value that is about to change, and stops here if the reply cannot hold it. */
    public void replyBeforeChange(@Nullable Entry entry) {
        reply().valueOrNil(entry);
        requireReply();
    }

    /** Gives a key a deadline, or none. Returns false if there is no such key. */
    public boolean setDeadline(Key key, long deadline) {
        requireMemory(db().editCost(key));
        return db().setDeadline(key, deadline);
    }

    /** Whether EXEC or a script is running this command, which then must not wait. */
    public boolean inTransaction() {
        return queued;
    }

    /**
     * Makes a wish's attempt, and if that finds nothing, has the client wait once the command ends.
     *
     * @return false if it found nothing and may not wait. The command must then reply.
     */
    public boolean tryOrBlock(BlockingRequest wanted) {
        if (wanted.attempt().test(this)) {
            return true;
        } else if (queued) {
            return false;
        } else if (!session.allowance().reserve(BlockedCommand.cost(wanted))) {
            throw new CommandException("OOM not enough memory to wait for these keys");
        }
        blockingRequest = wanted;
        return true;
    }

    /** Has slow work done once this unit ends, and the command run again. Not in a transaction. */
    public void runUnlocked(@Nullable UnlockedStep work) {
        unlockedStep = work;
    }

    /** What the command has paused for, if this is its second run. */
    public @Nullable UnlockedStep unlockedStep() {
        return unlockedStep;
    }

    /** Replies once something has happened or the time is up, or at once if it may not wait. */
    public void answerAfter(
            CompletableFuture<?> event, long timeoutMillis, Consumer<Reply> answer) {
        BlockingRequest.Event awaited = new BlockingRequest.Event(event, answer);
        if (event.isDone()
                || !tryOrBlock(
                        new BlockingRequest(
                                List.of(), _ -> false, _ -> false, timeoutMillis, null, awaited))) {
            answer.accept(reply());
        }
    }

    public boolean isOnReplica() {
        return work.roleState().isReplica();
    }

    /** See {@link UnitOfWork#lastWritePosition}. */
    public long lastWritePosition() {
        return work.lastWritePosition();
    }

    public boolean isBlocking() {
        return blockingRequest != null;
    }

    /** What the command that has just run waits for, if anything. */
    public @Nullable BlockingRequest takeBlockingRequest() {
        BlockingRequest taken = blockingRequest;
        if (taken != null) {
            blockingRequest = null;
        }
        return taken;
    }

    /** See {@link UnitOfWork#finalPosition}. */
    public CompletableFuture<Long> finalPosition() {
        return work.finalPosition();
    }

    /** Runs a command that was queued, as part of this unit. It takes over the cursor. */
    public void runQueued(Request request) {
        boolean outer = queued;
        queued = true;
        try {
            queuedRunner.accept(request);
        } finally {
            queued = outer;
        }
    }

    /**
     * Runs a primary's transaction, and undoes it if a command fails. The commands after that one
     * get a nil in place of their replies.
     */
    public void runAllOrNothing(List<Request> requests) {
        int database = session.database();
        boolean failed = false;
        keyspace().allowRollBack();
        for (Request request : requests) {
            int replyStart = reply().size();
            if (failed) {
                reply().nil();
            } else {
                runQueued(request);
                failed = reply().overflowed() || reply().buffer()[replyStart] == '-';
            }
        }
        if (failed) {
            work.rollBack();
            session.select(database);
        }
    }

    public void runScripted(Request request) {
        scripted = true;
        try {
            runQueued(request);
        } finally {
            scripted = false;
        }
    }

    public boolean inScript() {
        return scripted;
    }

    public void hostScriptsIn(ScriptHost host) {
        scriptHost = host;
    }

    public ScriptHost scriptHost() {
        return Objects.requireNonNull(scriptHost);
    }

    /** Ends the client's watch. Its shards must be locked. */
    public void unwatch() {
        session.watch().clear(keyspace());
        session.chargeWatch(-session.watchBytes());
    }
}
