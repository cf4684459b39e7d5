package dev.olivine.cluster.serve;

import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.registry.PlanUpdater;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.scripting.Shebang;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Function libraries belong to no slot, so they are part of the plan. A command that changes them
 * is run for its checks and its reply, and undone. Then the registry commits what it made.
 *
 * <p>Clients send such a command to every node. So it is no error if it finds its work done.
 */
public final class ClusterFunctions {
    private final Topology topology;
    private final PlanUpdater planUpdater;
    private final Engine engine;
    private volatile long adoptedVersion;

    public ClusterFunctions(Topology topology, PlanUpdater planUpdater, Engine engine) {
        this.topology = topology;
        this.planUpdater = planUpdater;
        this.engine = engine;
    }

    /** Gives the keyspace the plan's libraries. No shard may be locked. */
    public void followPlan() {
        ClusterPlan plan = topology.plan();
        if (plan != null && plan.version() > adoptedVersion) {
            LockedKeyspace locked =
                    LockedKeyspace.ignoringExpiry(engine.keyspace(), ValueSupplier.NONE);
            locked.lock(Keyspace.ALL_SHARDS);
            try {
                adopt(locked, plan);
            } finally {
                locked.unlock();
            }
        }
    }

    /** Returns the version of the plan whose libraries can be called here. */
    public long adoptedVersion() {
        return adoptedVersion;
    }

    /** Runs FUNCTION LOAD, which succeeds if that very source is loaded already. */
    void load(ServerCall call, Consumer<ServerCall> locally) {
        change(call, locally, this::answerIfLoaded);
    }

    /** Runs FUNCTION DELETE, which succeeds if the library is gone already. */
    void delete(ServerCall call, Consumer<ServerCall> locally) {
        change(call, locally, (same, _) -> same.reply().ok());
    }

    /** Runs FUNCTION FLUSH or RESTORE. */
    void change(ServerCall call, Consumer<ServerCall> locally) {
        change(
                call,
                locally,
                (_, refusal) -> {
                    throw refusal;
                });
    }

    private void change(
            ServerCall call,
            Consumer<ServerCall> locally,
            BiConsumer<ServerCall, CommandException> onRefusal) {
        if (call.unlockedStep() instanceof Proposal made) {
            made.answer(call.reply());
            return;
        }
        if (call.inTransaction()) {
            throw CommandException.error(
                    "in a cluster, libraries cannot be changed inside a transaction");
        }
        Reply reply = call.reply();
        List<Bytes> before = engine.keyspace().libraries();
        int start = reply.size();
        try {
            locally.accept(call);
        } catch (CommandException refusal) {
            onRefusal.accept(call, refusal);
        }
        List<Bytes> after = engine.keyspace().libraries();
        call.keyspace().whole().setLibraries(before);
        call.effects().logNothing();
        call.runUnlocked(
                new Proposal(
                        before, after, Arrays.copyOfRange(reply.buffer(), start, reply.size())));
        reply.truncate(start);
    }

    private void adopt(LockedKeyspace locked, ClusterPlan plan) {
        List<Bytes> before = engine.keyspace().libraries();
        if (plan.version() > adoptedVersion && !before.equals(plan.libraries())) {
            // A source that is the same object is not compiled again, and keeps its variables.
            locked.whole()
                    .setLibraries(
                            plan.libraries().stream()
                                    .map(
                                            source ->
                                                    before.stream()
                                                            .filter(source::equals)
                                                            .findAny()
                                                            .orElse(source))
                                    .toList());
        }
        adoptedVersion = Math.max(adoptedVersion, plan.version());
    }

    private void answerIfLoaded(ServerCall call, CommandException refusal) {
        Request request = call.request();
        call.seek(request.count() - 1);
        Bytes last = call.nextBytes();
        if (request.count() == 3 && engine.keyspace().libraries().contains(last)) {
            call.reply().bulk(Shebang.libraryName(last));
        } else {
            throw refusal;
        }
    }

    /**
     * A change of the libraries, on its way to the registry. Even one that changes nothing is
     * committed, since this node's plan may be out of date.
     */
    private final class Proposal implements UnlockedStep {
        private final List<Bytes> before;
        private final List<Bytes> after;
        private final byte[] success;
        private @Nullable String error =
                "TRYAGAIN The libraries were changed by another client meanwhile";

        Proposal(List<Bytes> before, List<Bytes> after, byte[] success) {
            this.before = before;
            this.after = after;
            this.success = success;
        }

        @Override
        public void run() {
            try {
                PlanUpdater.UpdateOutcome outcome = propose();
                followPlan();
                if (outcome != PlanUpdater.UpdateOutcome.NOT_DONE) {
                    error =
                            outcome == PlanUpdater.UpdateOutcome.COMMITTED
                                    ? null
                                    : ClusterLog.UNCERTAIN;
                }
            } catch (CallRefusedException e) {
                error = "ERR The libraries are unchanged: " + e.getMessage();
            }
        }

        /** Proposes the change up to once for each node, because all may be proposing the same. */
        private PlanUpdater.UpdateOutcome propose() throws CallRefusedException {
            for (int round = 0; ; round++) {
                ClusterPlan plan = topology.plan();
                if (plan == null) {
                    throw new CallRefusedException("the cluster's nodes have not yet met");
                } else if (round > plan.members().size()
                        || !List.of(before, after).contains(plan.libraries())) {
                    return PlanUpdater.UpdateOutcome.NOT_DONE;
                }
                PlanUpdater.UpdateOutcome outcome = planUpdater.propose(plan.withLibraries(after));
                if (outcome != PlanUpdater.UpdateOutcome.NOT_DONE) {
                    return outcome;
                }
            }
        }

        @Override
        public void close() {}

        void answer(Reply reply) {
            if (error != null) {
                throw new CommandException(error);
            }
            reply.encoded(success, 0, success.length);
        }
    }
}
