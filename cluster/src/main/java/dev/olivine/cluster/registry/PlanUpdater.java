package dev.olivine.cluster.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.gossip.Gossip;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.function.Supplier;

/**
 * Changes the plan. Any node works out the next version, and the registry's leader commits it
 * unless another came first.
 */
public final class PlanUpdater {
    /** What became of a proposal. */
    public enum UpdateOutcome {
        COMMITTED,
        NOT_DONE,
        UNKNOWN
    }

    private final LatestPlan latestPlan;
    private final Topology topology;
    private final Gossip gossip;
    private final RaftReplica.LocalNode localNode;
    private final Supplier<@Nullable PlanRegistry> registry;

    /** Creates an updater. {@code registry} gives this node's copy of the registry, or null. */
    public PlanUpdater(
            LatestPlan latestPlan,
            Topology topology,
            Gossip gossip,
            RaftReplica.LocalNode localNode,
            Supplier<@Nullable PlanRegistry> registry) {
        this.latestPlan = latestPlan;
        this.topology = topology;
        this.gossip = gossip;
        this.localNode = localNode;
        this.registry = registry;
    }

    /**
     * Has a plan committed, and waits a while for every node that is up to have that version.
     *
     * @throws CallRefusedException if it was not done, with the reason
     */
    public UpdateOutcome propose(ClusterPlan next) throws CallRefusedException {
        ClusterTimeouts timeouts = localNode.timeouts();
        var _ =
                topology.heard()
                        .awaitUntil(
                                () -> topology.leaderOf(ClusterPlan.REGISTRY) != null,
                                timeouts.request());
        ClusterMember leader = topology.leaderOf(ClusterPlan.REGISTRY);
        if (leader == null) {
            throw new CallRefusedException("the cluster's registry has no leader");
        }
        UpdateOutcome outcome;
        try {
            byte[] text = PlanText.write(next);
            byte[] answer =
                    leader.equals(latestPlan.self())
                            ? answer(text)
                            : localNode
                                    .bus()
                                    .call(
                                            leader.address(),
                                            new BusFrame(CallType.PROPOSE, text),
                                            timeouts.call().multipliedBy(2));
            outcome = UpdateOutcome.valueOf(new String(answer, UTF_8));
        } catch (CallRefusedException e) {
            throw e;
        } catch (IOException e) {
            return UpdateOutcome.UNKNOWN;
        }
        var _ =
                topology.heard()
                        .awaitUntil(
                                () ->
                                        next.members().stream()
                                                .map(topology::statusOf)
                                                .allMatch(
                                                        status ->
                                                                status == null
                                                                        || status.version()
                                                                                >= next.version()),
                                timeouts.silence());
        return outcome;
    }

    /** Answers a proposal on the registry's leader. A refusal means that nothing was changed. */
    public byte[] answer(byte[] text) throws IOException {
        ClusterPlan next = PlanText.read(text);
        ClusterPlan plan = latestPlan.plan();
        PlanRegistry own = registry.get();
        if (plan == null
                || own == null
                || !own.replica().leads()
                || !plan.cluster().equals(next.cluster())) {
            throw new CallRefusedException(
                    latestPlan.self() + " does not lead the cluster's registry");
        }
        UpdateOutcome outcome = UpdateOutcome.NOT_DONE;
        if (next.version() == plan.version() + 1) {
            for (ClusterMember node : next.members()) {
                if (!plan.includes(node)) {
                    requireReachable(node);
                }
            }
            outcome = commit(own, next);
        }
        return outcome.name().getBytes(UTF_8);
    }

    private UpdateOutcome commit(PlanRegistry own, ClusterPlan next) throws CallRefusedException {
        try {
            return own.propose(next, localNode.timeouts().request())
                    ? UpdateOutcome.COMMITTED
                    : UpdateOutcome.NOT_DONE;
        } catch (CallRefusedException e) {
            throw e;
        } catch (IOException e) {
            return UpdateOutcome.UNKNOWN;
        }
    }

    /** Groups must not be sent to an address at which the new node is not. */
    private void requireReachable(ClusterMember node) throws CallRefusedException {
        ClusterMember there;
        try {
            there = gossip.identify(node.address());
        } catch (IOException e) {
            throw new CallRefusedException(
                    latestPlan.self() + " cannot reach " + node + ": " + e.getMessage());
        }
        if (!there.equals(node)) {
            throw new CallRefusedException("another node answers at " + node);
        }
    }
}
