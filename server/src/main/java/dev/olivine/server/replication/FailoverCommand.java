package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.STALE;

import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.replication.Failover.FailoverPlan;
import dev.olivine.server.replication.primary.ConnectedReplicas;

/** FAILOVER. */
public final class FailoverCommand {
    private final Replication replication;
    private final Failover failover;

    public FailoverCommand(Replication replication) {
        this.replication = replication;
        this.failover = replication.failover();
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("failover [TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]")
                        .minArity(1)
                        .admin()
                        .flags(STALE)
                        .summary("Hands over to a replica once that has every write.")
                        .differs(
                                "Inside MULTI, it starts as EXEC ends. The role changes only once"
                                        + " the replica has taken over.")
                        .runsWithServer(this::failOver));
    }

    private void failOver(ServerCall call) {
        if (call.remaining() == 1 && call.accept("ABORT")) {
            if (!failover.isRunning()) {
                throw CommandException.error("No failover in progress.");
            }
            runUnlocked(call, () -> failover.abort("FAILOVER ABORT was sent"));
        } else {
            FailoverPlan plan = parse(call);
            check(plan);
            runUnlocked(call, () -> start(plan));
        }
        call.reply().ok();
    }

    /** Sentinel sends the command in a transaction, which holds shards. */
    private static void runUnlocked(ServerCall call, Runnable action) {
        if (call.inTransaction()) {
            call.afterTransaction(action);
        } else {
            action.run();
        }
    }

    private static FailoverPlan parse(ServerCall call) {
        Endpoint target = null;
        long timeoutMillis = 0;
        boolean force = false;
        while (call.hasNext()) {
            if (timeoutMillis == 0 && call.accept("TIMEOUT")) {
                timeoutMillis = call.nextLong();
                if (timeoutMillis <= 0) {
                    throw CommandException.error("FAILOVER timeout must be greater than 0");
                }
            } else if (target == null && call.accept("TO")) {
                target = new Endpoint(call.nextText(), Math.clamp(call.nextLong(), 0, 1 << 16));
            } else if (!force && call.accept("FORCE")) {
                force = true;
            } else {
                throw CommandException.syntax();
            }
        }
        return new FailoverPlan(target, timeoutMillis, force);
    }

    private void check(FailoverPlan plan) {
        ConnectedReplicas replicas = replication.primary().replicas();
        Endpoint target = plan.target();
        if (failover.isRunning()) {
            throw CommandException.error("FAILOVER already in progress.");
        } else if (replication.followed() != null) {
            throw CommandException.error("FAILOVER is not valid when server is a replica.");
        } else if (replicas.isEmpty()) {
            throw CommandException.error("FAILOVER requires connected replicas.");
        } else if (plan.force() && (plan.timeoutMillis() == 0 || target == null)) {
            throw CommandException.error(
                    "FAILOVER with force option requires both a timeout and target HOST and IP.");
        } else if (target != null && replicas.count(replica -> replica.isAt(target)) == 0) {
            throw CommandException.error("FAILOVER target HOST and PORT is not a replica.");
        } else if (target != null
                && replicas.count(replica -> replica.isAt(target) && replica.isOnline()) == 0) {
            throw CommandException.error("FAILOVER target replica is not online.");
        }
    }

    private void start(FailoverPlan plan) {
        // Another client, or the rest of a transaction, may have changed the role.
        if (!replication.startFailover(plan, () -> check(plan))) {
            throw CommandException.error("FAILOVER is not valid while the server is stopping.");
        }
    }
}
