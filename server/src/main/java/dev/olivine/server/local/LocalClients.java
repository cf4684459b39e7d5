package dev.olivine.server.local;

import dev.olivine.server.command.Dispatch;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.feed.Feed;
import dev.olivine.server.memory.Account;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.session.Clients;

import org.jspecify.annotations.Nullable;

import java.util.function.Supplier;

/**
 * The way into a server from its own process. Once the server is stopping, every call throws {@code
 * IllegalStateException}.
 */
public final class LocalClients {
    private final Dispatch dispatch;
    private final Clients clients;
    private final BufferPool pool;
    private final Readings readings;
    private final Gate gate = new Gate();

    public LocalClients(Dispatch dispatch, Clients clients, BufferPool pool, Chores chores) {
        this.readings = new Readings(dispatch.engine(), chores);
        this.dispatch = dispatch;
        this.clients = clients;
        this.pool = pool;
    }

    /** Makes a client. It is no connection, so CLIENT LIST and maxclients do not count it. */
    public LocalClient open() {
        return call(() -> new LocalClient(dispatch, gate, clients.nextId(), new Account(pool)));
    }

    /** Runs work on the caller's thread, and keeps the server from closing until it returns. */
    public <T extends @Nullable Object> T call(Supplier<T> work) {
        return gate.call(work);
    }

    /** Use it only inside {@link #call}. */
    public Readings readings() {
        return readings;
    }

    /** Use it only inside {@link #call}. */
    public Feed feed() {
        return dispatch.engine().feed();
    }

    /** Refuses later calls. */
    public void refuse() {
        gate.shut();
    }

    /** Refuses later calls, and fails those in flight. */
    public void abort(Throwable cause) {
        gate.abort(cause);
    }

    /** Refuses later calls, and waits for those in flight. */
    public void close() {
        gate.shut();
        gate.awaitEmpty();
    }
}
