package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;

/**
 * Says what goes to the log for a command that changes keys. By default that is its request. A body
 * logs something else if the request depends on the time, on chance or on rounding.
 */
public final class EffectRecorder {
    private final ClientSession session;
    private final UnitOfWork work;
    private long editsBefore;
    private boolean requestIsReplaced;

    public EffectRecorder(ClientSession session, UnitOfWork work) {
        this.session = session;
        this.work = work;
    }

    void beginCommand() {
        editsBefore = work.keyspace().edits();
        requestIsReplaced = false;
    }

    void endWrite(int database, Request request) {
        if (!requestIsReplaced && hasChangedKeys()) {
            work.logAsItCame(database, request);
        }
    }

    /**
     * Ends a write early with another form of its request, so that the one that came is not logged.
     */
    public void endWriteAs(int database, Request request) {
        endWrite(database, request);
        requestIsReplaced = true;
    }

    /** Returns whether the command has changed a key so far. Expiry does not count. */
    public boolean hasChangedKeys() {
        return work.keyspace().edits() != editsBefore;
    }

    /** Returns false if nothing is logged, so that a body need not build its effects. */
    public boolean areWanted() {
        return work.wantsEffects();
    }

    /** Logs a command in place of the request. The words must not be views of stored values. */
    public void logAs(Bytes... words) {
        requestIsReplaced = true;
        if (areWanted()) {
            work.effects().add(session.database(), words);
        }
    }

    /** Logs another request in place of this one. */
    public void logAs(Request other) {
        requestIsReplaced = true;
        work.effects().add(session.database(), other);
    }

    /** Logs a request for one of the {@link Call#databases}, in place of this one. */
    public void logIn(Database db, Request other) {
        requestIsReplaced = true;
        work.effects().add(db.index(), other);
    }

    /**
     * Sends a published message to replicas too, after the unit's writes. The log does not keep it.
     */
    public void passOnMessage(Bytes command, Bytes channel, Bytes message) {
        if (work.wantsMessages()) {
            work.passOn(command, channel, message);
        }
    }

    /** Logs nothing, because the unit has undone all that it changed. Not inside a transaction. */
    public void logNothing() {
        requestIsReplaced = true;
        work.effects().clear();
    }

    /** Stores a string, and logs the plain SET that does the same at any later time. */
    public void putAndLog(Key key, Bytes value, long deadline) {
        requestIsReplaced = true;
        db().put(key, value, deadline);
        work.logSet(session.database(), key, value);
    }

    /**
     * Stores a string that is an argument of the request, with no deadline. The request is logged
     * as it came, unless values are on disk.
     */
    public void putArgument(Key key, Bytes value) {
        db().put(key, value, Entry.NO_DEADLINE);
        requestIsReplaced |= work.logArgument(session.database(), key, value);
    }

    /** Deletes a key if it exists, and logs a DEL in place of the request. */
    public void deleteAndLog(Key key) {
        if (db().delete(key)) {
            logAs(UnitOfWork.DEL, key);
        }
    }

    private Database db() {
        return work.keyspace().database(session.database());
    }
}
