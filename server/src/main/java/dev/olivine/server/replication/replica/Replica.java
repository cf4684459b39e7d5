package dev.olivine.server.replication.replica;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.backlog.StreamPosition;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.dispatch.runner.EffectApplier;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.ReplicationRole.RoleState;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.engine.memory.HeapPlan;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.storage.keyspace.Keyspace;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What following a primary does to this server. Call it with no shard locked. */
public final class Replica {
    private final BlockedClients blockedClients;
    private final Engine engine;
    private final Persistence persistence;
    private final ClientRegistry clients;
    private final ClientMemoryPool buffers;
    private final HeapPlan heap;
    private final Function<MemoryAllowance, EffectApplier> appliers;

    /** Takes what makes an applier for each stream. */
    public Replica(
            Engine engine,
            BlockedClients blockedClients,
            Function<MemoryAllowance, EffectApplier> appliers,
            Persistence persistence,
            ClientRegistry clients,
            ClientMemoryPool buffers,
            HeapPlan heap) {
        this.clients = clients;
        this.blockedClients = blockedClients;
        this.engine = engine;
        this.persistence = persistence;
        this.buffers = buffers;
        this.heap = heap;
        this.appliers = appliers;
    }

    Persistence persistence() {
        return persistence;
    }

    RoleState state() {
        return engine.role().state();
    }

    public void become(RoleState state) {
        UnitOfWork work = new UnitOfWork(engine);
        work.begin(Keyspace.ALL_SHARDS);
        try {
            if (state() == RoleState.PRIMARY && state != RoleState.PRIMARY) {
                // A pop that waits would take what the primary pushes.
                blockedClients.endAll(BlockedClient.WaitOutcome.DEMOTED);
            }
            engine.role().become(state);
        } finally {
            work.end();
        }
    }

    /**
     * Replaces the data with a snapshot, and returns its position. If this throws, the data is as
     * it was.
     */
    StreamPosition install(SnapshotDownload snapshot, StreamPosition announced) throws IOException {
        try {
            return persistence
                    .replication()
                    .imports()
                    .install(
                            snapshot,
                            snapshot.size(),
                            announced,
                            heap.dataBytes(),
                            () -> become(RoleState.LOADING));
        } finally {
            if (state() == RoleState.LOADING) {
                endLoading();
            }
        }
    }

    /** Applies a primary's stream from a position, until it throws. */
    void apply(
            PrimarySocket socket,
            StreamPosition start,
            ReplicationProgress progress,
            OffsetAcknowledger acknowledger,
            CompletableFuture<?> stopped)
            throws IOException {
        MemoryReclaimer reclaimer = new MemoryReclaimer(engine, new UnitOfWork(engine));
        ClientMemoryAccount account = new ClientMemoryAccount(buffers);
        try (PrimaryMemoryAllowance allowance =
                        new PrimaryMemoryAllowance(account, buffers::capacity);
                PrimaryClient _ = new PrimaryClient(socket, progress, clients, account)) {
            new PrimaryStreamReader(
                            appliers.apply(allowance),
                            allowance,
                            persistence,
                            reclaimer,
                            progress,
                            start)
                    .follow(socket.input(), acknowledger, stopped);
        }
    }

    /** Nobody observed the load, so watchers and blocked readers now hear that all has changed. */
    private void endLoading() {
        UnitOfWork work = new UnitOfWork(engine);
        work.begin(Keyspace.ALL_SHARDS);
        try {
            engine.role().become(RoleState.STALE);
            ReadyKeys ready = blockedClients.observe(work, Keyspace.ALL_SHARDS);
            work.keyspace().whole().announceReplacement();
            if (ready != null) {
                ready.serve();
            }
        } finally {
            work.end();
        }
    }
}
