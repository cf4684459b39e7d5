package dev.olivine.server.dispatch.api;

import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.events.keyspace.KeyspaceNotifier;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

/**
 * Names a command's keyspace events. Each change of a key gives an event by itself, under the name
 * that the command declared, so most bodies never need this.
 */
public final class EventNames {
    private final ClientSession session;
    private final UnitOfWork work;

    public EventNames(ClientSession session, UnitOfWork work) {
        this.session = session;
        this.work = work;
    }

    /**
     * Names the event of the writes that follow. With null they give none, and the body announces
     * its own.
     */
    public void name(@Nullable String event) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.name(event);
        }
    }

    /** Gives an event of the generic class, which no change implies. */
    public void announce(String event, Database db, Key key) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.publishGeneric(db.index(), key, event);
        }
    }

    /** Gives an event of a type's class, in the selected database. */
    public void announce(ValueType type, String event, Key key) {
        KeyspaceNotifier notifier = work.notifier();
        if (notifier != null) {
            notifier.publishTyped(type, session.database(), key, event);
        }
    }
}
