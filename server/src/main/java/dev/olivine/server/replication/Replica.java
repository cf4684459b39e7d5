package dev.olivine.server.replication;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.Transfers;
import dev.olivine.server.blocking.ReadyKeys;
import dev.olivine.server.blocking.Waiter;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.command.Dispatch;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Role;
import dev.olivine.server.engine.Role.Standing;
import dev.olivine.server.engine.Room;
import dev.olivine.server.engine.Work;
import dev.olivine.server.memory.Account;
import dev.olivine.server.memory.BufferPool;
import dev.olivine.server.memory.DataLimit;
import dev.olivine.server.memory.HeapPlan;
import dev.olivine.server.session.Session;
import dev.olivine.storage.Keyspace;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What following a primary does to this server. Call it with no shard locked. */
public final class Replica {
    private final Dispatch dispatch;
    private final Engine engine;
    private final Persistence persistence;
    private final BufferPool buffers;
    private final HeapPlan heap;
    private final Supplier<CommandTable> commands;

    /** Takes what makes the table of the commands that a primary may send. */
    public Replica(
            Dispatch dispatch,
            Supplier<CommandTable> commands,
            Persistence persistence,
            BufferPool buffers,
            HeapPlan heap) {
        this.dispatch = dispatch;
        this.engine = dispatch.engine();
        this.persistence = persistence;
        this.buffers = buffers;
        this.heap = heap;
        this.commands = commands;
    }

    Persistence persistence() {
        return persistence;
    }

    Standing standing() {
        return engine.role().standing();
    }

    void become(Standing standing) {
        Work work = new Work(engine);
        work.begin(Keyspace.ALL_SHARDS);
        try {
            if (standing() == Standing.PRIMARY && standing != Standing.PRIMARY) {
                // A pop that waits would take what the primary pushes.
                dispatch.waiters().endAll(Waiter.Ending.DEMOTED);
            }
            engine.role().become(standing);
        } finally {
            work.end();
        }
    }

    /** Replaces the data with a snapshot. If this throws, the data is as it was. */
    void install(Transfers.Received snapshot) throws IOException {
        try {
            snapshot.install(heap.dataBytes(), () -> become(Standing.LOADING));
        } finally {
            if (standing() == Standing.LOADING) {
                endLoading();
            }
        }
    }

    /** Applies a stream from the position reached, until it throws. */
    void apply(
            InputStream stream,
            Progress progress,
            Runnable acknowledge,
            CompletableFuture<?> stopped)
            throws IOException {
        // As in Redis, maxmemory is the primary's business. Only the heap sets a limit.
        DataLimit limit =
                new DataLimit(
                        engine.keyspace(),
                        () -> 0,
                        heap.dataBytes(),
                        heap.ceilingBytes(),
                        heap.maxStringBytes());
        Dispatch repeating =
                dispatch.on(engine.under(new Role(Standing.REPEATER), limit), commands.get());
        Room room = new Room(engine, new Work(engine));
        try (Share share = new Share(new Account(buffers), heap.bufferBytes());
                Applier applier =
                        new Applier(repeating, room, new Session(0, share), progress, stopped)) {
            applier.follow(stream, acknowledge);
        }
    }

    /** Nobody observed the load, so watchers and blocked readers now hear that all has changed. */
    private void endLoading() {
        Work work = new Work(engine);
        work.begin(Keyspace.ALL_SHARDS);
        try {
            engine.role().become(Standing.STALE);
            ReadyKeys ready = dispatch.waiters().observe(work, Keyspace.ALL_SHARDS);
            work.unit().announceReplacement();
            if (ready != null) {
                ready.serve();
            }
        } finally {
            work.end();
        }
    }
}
