package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.blocking.BlockedClients;
import dev.olivine.server.engine.blocking.ReadyKeys;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

/**
 * The stages that every unit of commands goes through, whether it comes from a client, a log, a
 * primary or a cluster's leader: admit, lock, and after the commands have run, log. {@link
 * RequestProcessor} and {@link EffectApplier} each own one, and call the stages in order.
 */
final class UnitRunner {
    final UnitOfWork work;
    final DiskValueFetcher fetcher;
    final Admission admission;
    final RequestRoute route;
    final RunningCall call;
    final RequestPrefetcher prefetcher;

    private final EffectLog log;
    private final ClientSession session;
    private final @Nullable BlockedClients blockedClients;

    /**
     * Chooses the route.
     *
     * @param blockedClients null while the server loads, when it has no clients
     * @param cluster null unless requests must find their groups
     */
    UnitRunner(
            Engine engine,
            CommandTable table,
            ClientSession session,
            @Nullable BlockedClients blockedClients,
            RequestRoute.@Nullable RouteFactory cluster) {
        this.log = engine.log();
        this.session = session;
        this.blockedClients = blockedClients;
        this.fetcher = new DiskValueFetcher(engine, session.allowance());
        this.prefetcher = new RequestPrefetcher(engine.keyspace(), table, session);
        this.work = new UnitOfWork(engine, fetcher, session.id());
        MemoryReclaimer reclaimer = new MemoryReclaimer(engine, work);
        this.admission = new Admission(engine, work, reclaimer);
        if (cluster != null) {
            this.route = cluster.routeFor(session, work);
        } else if (engine.keyspace().valuesOnDisk()) {
            RunningCall reader =
                    new RunningCall(
                            engine.keyspace(), session, work, new MemoryRoute(session, work));
            this.route = new DiskValueRoute(table, reader, work, fetcher, reclaimer);
        } else {
            this.route = new MemoryRoute(session, work);
        }
        this.call = new RunningCall(engine.keyspace(), session, work, route);
    }

    /** Waits for room in memory and in the log's queue. See {@link Admission#admit}. */
    boolean admit(WriteNeeds needs, long bytes) {
        boolean hasRoom = admission.admit(needs, bytes);
        if (needs.mayWrite() && !log.hasRoom()) {
            work.keyspace().endReservation();
            log.awaitRoom();
        }
        return hasRoom;
    }

    /**
     * Makes a request the current one of {@link #call}, and returns the shards that it needs, as a
     * bit set. It does no I/O.
     */
    long read(Command command, Request request) {
        call.read(request);
        if (command.locksEveryShard(request)) {
            return Keyspace.ALL_SHARDS;
        }
        return command.scope() == Command.Scope.KEYS
                ? call.shardSet(command)
                : session.multi().shardSet();
    }

    /**
     * Locks the shards of the current request. A write also locks those that the clients who wait
     * for its keys will need, so that it can serve them in the same unit.
     *
     * @return why the unit may not write, or null
     */
    @Nullable String lock(
            Command command, long shardSet, @Nullable Transaction transaction, WriteNeeds needs) {

        if (blockedClients == null || !needs.mayWrite()) {
            return route.begin(command, call.request(), shardSet, transaction);
        }
        long wanted = blockedClients.withShardsOfWaiters(shardSet);
        while (true) {
            String refusal = route.begin(command, call.request(), wanted, transaction);
            long widened = blockedClients.withShardsOfWaiters(wanted);
            if (widened == wanted) {
                return refusal;
            }
            // Someone began to wait in these shards just now. The set only grows, so this ends.
            work.end();
            wanted = widened;
        }
    }

    /**
     * Begins to note the keys that the unit writes and others wait for. Returns null if nobody
     * waits.
     */
    @Nullable ReadyKeys observeWaiters(WriteNeeds needs) {
        return blockedClients != null && needs.mayWrite()
                ? blockedClients.observe(work, work.lockedShards())
                : null;
    }

    /** Runs the blocked commands that the unit's writes have made ready, as part of it. */
    void serveWaiters(@Nullable ReadyKeys ready) {
        if (ready != null) {
            work.endClientAttribution();
            ready.serve();
        }
    }

    /**
     * Appends the unit's effects to the log and unlocks. Returns the position that its reply waits
     * for.
     */
    long log() {
        return route.finish(work.end());
    }

    void endRequest() {
        call.forgetLargeRequest();
        route.endRequest();
    }
}
