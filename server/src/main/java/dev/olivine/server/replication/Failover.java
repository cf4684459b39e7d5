package dev.olivine.server.replication;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.replication.primary.ConnectedReplica;
import dev.olivine.server.replication.primary.ConnectedReplicas;
import dev.olivine.server.replication.replica.PrimaryLink;
import dev.olivine.storage.UserData;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * FAILOVER: hands a primary's role to one of its replicas, and loses no write.
 *
 * <p>Writes are held back until a replica has acknowledged the whole stream. That replica is then
 * asked to take over, by a PSYNC with the word FAILOVER. Only once it has agreed does this server
 * become its replica, on the same connection. So an abort has no role to put back, and a client
 * that is redirected finds a primary.
 */
final class Failover {
    private static final Logger LOG = LoggerFactory.getLogger(Failover.class);

    /** The states, with the names that INFO gives them. */
    enum FailoverState {
        NONE("no-failover"),
        WAITING("waiting-for-sync"),
        HANDING_OVER("failover-in-progress");

        final String text;

        FailoverState(String text) {
            this.text = text;
        }
    }

    /**
     * What was asked for.
     *
     * @param target null for whichever replica catches up first
     * @param timeoutMillis how long to wait for that, or 0 for no limit
     * @param force whether to hand over to the target even if it has not caught up by then
     */
    record FailoverPlan(@Nullable Endpoint target, long timeoutMillis, boolean force) {
        boolean allows(ConnectedReplica replica) {
            return replica.port() != 0 && (target == null || replica.isAt(target));
        }
    }

    private final Replication replication;
    private final Engine engine;
    private final Persistence persistence;
    private final ThreadFactory threads;
    private volatile FailoverState state = FailoverState.NONE;

    /** Completes with the reason if the latest failover is aborted. */
    private volatile CompletableFuture<String> aborted = new CompletableFuture<>();

    private volatile CompletableFuture<?> running = CompletableFuture.completedFuture(true);

    Failover(
            Replication replication,
            Engine engine,
            Persistence persistence,
            ThreadFactory threads) {
        this.replication = replication;
        this.engine = engine;
        this.persistence = persistence;
        this.threads = threads;
    }

    FailoverState state() {
        return state;
    }

    boolean isRunning() {
        return state != FailoverState.NONE;
    }

    /**
     * Holds writes back and starts. The caller holds the role's lock, and no failover is running.
     */
    void start(FailoverPlan plan) {
        CompletableFuture<String> abort = new CompletableFuture<>();
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        // These come first, so that whoever sees the state can abort this very failover.
        aborted = abort;
        running = ended;
        state = FailoverState.WAITING;
        engine.holdWrites();
        var _ =
                CompletableFuture.runAsync(
                                () -> run(plan, abort), task -> threads.newThread(task).start())
                        .whenComplete((_, _) -> ended.complete(true));
    }

    /** Stops a failover that is running, and waits until it has ended. */
    void abort(String reason) {
        aborted.complete(reason);
        running.join();
    }

    private void run(FailoverPlan plan, CompletableFuture<String> abort) {
        try {
            Endpoint target = awaitTarget(plan, abort);
            state = FailoverState.HANDING_OVER;
            // Sentinel sends CONFIG REWRITE here as soon as it sees the replica take over.
            replication.recordSetting(target);
            PrimaryLink link = replication.newLink(target);
            link.askToTakeOver(abort);
            replication.followSuccessor(link);
            LOG.info("{} has taken over", target);
        } catch (IOException e) {
            String reason = abort.getNow(DataException.describe(e));
            abort.complete(reason); // This closes any connection to the target.
            LOG.warn(
                    "The failover is aborted, and this server stays the primary: {}",
                    UserData.in(reason));
        } finally {
            replication.recordSetting(replication.followed());
            engine.pause().release();
            state = FailoverState.NONE;
        }
    }

    private Endpoint awaitTarget(FailoverPlan plan, CompletableFuture<String> abort)
            throws IOException {
        ConnectedReplicas replicas = replication.primary().replicas();
        long end = persistence.streamOffsetOfWrites();
        Predicate<ConnectedReplica> isReady =
                replica -> plan.allows(replica) && replica.hasApplied(end);
        CompletableFuture<Boolean> caughtUp =
                replicas.whenApplied(end, () -> replicas.count(isReady) > 0);
        if (plan.timeoutMillis() > 0) {
            var _ = caughtUp.completeOnTimeout(false, plan.timeoutMillis(), TimeUnit.MILLISECONDS);
        }
        CompletableFuture.anyOf(caughtUp, abort).join();
        caughtUp.cancel(false);
        Optional<ConnectedReplica> ready = replicas.list().stream().filter(isReady).findFirst();
        if (abort.isDone() || (ready.isEmpty() && !plan.force())) {
            throw new IOException("no replica caught up in time");
        }
        return ready.map(replica -> new Endpoint(replica.host(), replica.port()))
                .orElseGet(() -> Objects.requireNonNull(plan.target()));
    }
}
