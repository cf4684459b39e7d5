package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.engine.Work;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Database;
import dev.olivine.storage.Key;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Unit;

import java.util.function.Consumer;

/**
 * One run of a command: its arguments, its database and its reply.
 *
 * <p>The shards that the command declared are locked. If it changes a key, the request goes to the
 * log as it came, unless the command says otherwise with {@link #logAs}. It must do so whenever the
 * request would do something else on another day.
 */
public final class Call extends Arguments {
    private final Session session;
    private final Work work;
    private final Consumer<Request> queuedRunner;
    private boolean logged;
    private boolean queued;

    Call(Keyspace keyspace, Session session, Work work, Consumer<Request> queuedRunner) {
        super(keyspace);
        this.session = session;
        this.work = work;
        this.queuedRunner = queuedRunner;
    }

    /** Runs a command on the request that was last read, and notes its effect. */
    void run(Command command) {
        Request request = request();
        int database = session.database();
        long edits = unit().edits();
        logged = false;
        if (command.isSubcommand) {
            seek(2);
        }
        command.body.accept(this);
        if (command.writes && !logged && unit().edits() != edits) {
            work.effects().add(database, request);
        }
    }

    public Session session() {
        return session;
    }

    public Reply reply() {
        return session.reply();
    }

    public Unit unit() {
        return work.unit();
    }

    /** The client's selected database. */
    public Database db() {
        return work.unit().database(session.database());
    }

    /** Logs a command in place of the request. The words must not be views of stored values. */
    public void logAs(Bytes... words) {
        logged = true;
        work.effects().add(session.database(), words);
    }

    /** Deletes a key if it exists, and logs a DEL in place of the request. */
    public void deleteAndLog(Key key) {
        if (db().delete(key)) {
            logAs(Work.DEL, key);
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

    /** Whether EXEC is running this command, which then must not wait for other threads. */
    public boolean inTransaction() {
        return queued;
    }

    /** Runs a command that was queued, as part of this unit. It takes over the cursor. */
    public void runQueued(Request request) {
        queued = true;
        try {
            queuedRunner.accept(request);
        } finally {
            queued = false;
        }
    }

    /** Ends the client's watch. Its shards must be locked. */
    public void unwatch() {
        unit().unwatch(session.watch());
        session.chargeWatch(-session.watchBytes());
    }
}
