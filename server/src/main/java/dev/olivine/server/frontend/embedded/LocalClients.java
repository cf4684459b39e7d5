package dev.olivine.server.frontend.embedded;

import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.events.feed.ChangeFeed;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.session.ClientRegistry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/**
 * The entry point for clients in the server's own process. Once the server is stopping, every call
 * throws {@code IllegalStateException}.
 */
public final class LocalClients {
    private static final int IDLE_SLOTS = 32;

    /** Each slot has a cache line to itself. */
    private static final int SLOT_STRIDE = 16;

    private final FrontendServices server;
    private final ChangeFeed feed;
    private final ClientRegistry clients;
    private final ClientMemoryPool pool;
    private final SnapshotCursors cursors;
    private final InFlightCalls inFlight = new InFlightCalls();

    /**
     * Clients that {@link #executeOnce} may use again, since making one costs more than a command.
     */
    private final AtomicReferenceArray<@Nullable LocalClient> idle =
            new AtomicReferenceArray<>(IDLE_SLOTS * SLOT_STRIDE);

    public LocalClients(
            FrontendServices server,
            SnapshotCursors cursors,
            ChangeFeed feed,
            ClientRegistry clients,
            ClientMemoryPool pool) {
        this.cursors = cursors;
        this.feed = feed;
        this.server = server;
        this.clients = clients;
        this.pool = pool;
    }

    /** Makes a client. It is no connection, so CLIENT LIST and maxclients do not count it. */
    public LocalClient open() {
        return call(
                () ->
                        new LocalClient(
                                server, inFlight, clients.nextId(), new ClientMemoryAccount(pool)));
    }

    /**
     * Runs one command, as on a new client. See {@link LocalClient#execute}.
     *
     * @throws IllegalArgumentException if the command only affects later ones, as MULTI does
     */
    public @Nullable Object executeOnce(List<byte[]> words) {
        int slot = (int) (Thread.currentThread().threadId() % IDLE_SLOTS) * SLOT_STRIDE;
        LocalClient client = idle.getAndSet(slot, null);
        if (client == null) {
            client = open();
        }
        boolean kept = false;
        try {
            Object reply = client.executeOnce(words);
            kept = client.isReusable() && idle.compareAndSet(slot, null, client);
            return reply;
        } finally {
            if (!kept) {
                client.close();
            }
        }
    }

    /** Runs work on the caller's thread, and keeps the server from closing until it returns. */
    public <T extends @Nullable Object> T call(Supplier<T> work) {
        return inFlight.call(work);
    }

    /** Returns the source of cursors, which may be used only inside {@link #call}. */
    public SnapshotCursors cursors() {
        return cursors;
    }

    /** Returns the change feed, which may be used only inside {@link #call}. */
    public ChangeFeed feed() {
        return feed;
    }

    /** Refuses later calls. */
    public void refuseNewCalls() {
        inFlight.refuseNewCalls();
    }

    /** Refuses later calls, and fails those in flight. */
    public void abort(Throwable cause) {
        inFlight.abort(cause);
    }

    /** Refuses later calls, and waits for those in flight. */
    public void close() {
        inFlight.refuseNewCalls();
        inFlight.awaitEmpty();
    }
}
