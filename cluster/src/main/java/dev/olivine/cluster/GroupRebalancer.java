package dev.olivine.cluster;

import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;

import org.apache.ratis.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Brings the groups that this node leads in line with the plan: first their voters, one at a time,
 * then their leader. Ratis does each step, and a step that fails is simply tried again later.
 */
final class GroupRebalancer {
    private static final Logger LOG = LoggerFactory.getLogger(GroupRebalancer.class);

    /** A step that is under way, or has ended and is not to be repeated before some time. */
    private record RebalanceStep(boolean changesVoters, CompletableFuture<Long> nextAtNanos) {
        boolean isOver() {
            return nextAtNanos.isDone() && System.nanoTime() - nextAtNanos.join() >= 0;
        }
    }

    private final Topology topology;
    private final ClusterTimeouts timeouts;
    private final Consumer<Throwable> abort;
    private final Map<Integer, RebalanceStep> steps = new HashMap<>();

    GroupRebalancer(Topology topology, ClusterTimeouts timeouts, Consumer<Throwable> abort) {
        this.topology = topology;
        this.timeouts = timeouts;
        this.abort = abort;
    }

    /** Starts the next step for a group that this node leads, if one is due. */
    void rebalance(ClusterPlan plan, RaftReplica replica) {
        steps.values().removeIf(RebalanceStep::isOver);
        List<ClusterMember> voters = replica.voters().members();
        if (voters.isEmpty() || steps.containsKey(replica.group())) {
            return;
        }
        List<ClusterMember> assignedNodes = plan.assignedNodes(replica.group());
        Optional<ClusterMember> going =
                voters.stream()
                        .filter(node -> !assignedNodes.contains(node))
                        .min(
                                Comparator.comparing(topology::isUp)
                                        .thenComparing(topology.self()::equals));
        if (going.isPresent() && !going.get().equals(topology.self())) {
            assignedNodes.stream()
                    .filter(node -> !voters.contains(node) && hasReplica(node, replica))
                    .findFirst()
                    .ifPresent(coming -> swap(replica, voters, going.get(), coming));
            return;
        }
        // A leader that must leave the group hands over first, and the next leader removes it.
        (going.isPresent() ? assignedNodes : assignedNodes.subList(0, 1))
                .stream()
                        .filter(
                                node ->
                                        voters.contains(node)
                                                && canTakeOver(node, replica)
                                                && topology.isSteady(node))
                        .findFirst()
                        .ifPresent(next -> start(replica, false, () -> handOver(replica, next)));
    }

    /** Hands over every group that this node leads, and waits until each has gone or cannot. */
    void handOverAll(Collection<RaftReplica> replicas) {
        steps.values().stream()
                .filter(step -> !step.changesVoters())
                .forEach(step -> step.nextAtNanos().join());
        steps.clear();
        for (RaftReplica replica : replicas) {
            if (replica.leads()) {
                replica.voters().members().stream()
                        .filter(node -> canTakeOver(node, replica))
                        .findFirst()
                        .ifPresent(next -> start(replica, false, () -> handOver(replica, next)));
            }
        }
        steps.values().forEach(step -> step.nextAtNanos().join());
    }

    private boolean hasReplica(ClusterMember node, RaftReplica replica) {
        NodeStatus status = topology.statusOf(node);
        return status != null && status.replicas().containsKey(replica.group());
    }

    /**
     * Returns whether a follower is so close behind that the pause for a handover will be short.
     */
    private boolean canTakeOver(ClusterMember node, RaftReplica replica) {
        NodeStatus own = topology.statusOf(topology.self());
        NodeStatus.ReplicaStatus lately = own == null ? null : own.replicas().get(replica.group());
        return lately != null
                && topology.couldLead(node, replica.group())
                && replica.followers().isAt(node, lately.index() - 1);
    }

    /**
     * Starts to replace a voter. A node replaces one at a time, because each may need a whole
     * snapshot.
     */
    private void swap(
            RaftReplica replica,
            List<ClusterMember> voters,
            ClusterMember going,
            ClusterMember coming) {
        if (steps.values().stream()
                .noneMatch(step -> step.changesVoters() && !step.nextAtNanos().isDone())) {
            LOG.info("Moving {} from {} to {}", ClusterPlan.nameOf(replica.group()), going, coming);
            List<ClusterMember> next =
                    voters.stream().map(node -> node.equals(going) ? coming : node).toList();
            start(
                    replica,
                    true,
                    () ->
                            replica.changeVoters(next)
                                    .handle((_, failure) -> failure == null)
                                    .join());
        }
    }

    private static boolean handOver(RaftReplica replica, ClusterMember next) {
        if (replica.machine() instanceof SlotGroup group) {
            group.handOver(next);
        } else {
            replica.transferTo(next).exceptionally(_ -> Message.EMPTY).join();
        }
        return !replica.leads();
    }

    private void start(RaftReplica replica, boolean changesVoters, BooleanSupplier action) {
        CompletableFuture<Long> nextAt = new CompletableFuture<>();
        steps.put(replica.group(), new RebalanceStep(changesVoters, nextAt));
        var _ =
                NodeThreads.start(
                        "rebalance",
                        () -> {
                            boolean done = false;
                            try {
                                done = action.getAsBoolean();
                            } finally {
                                nextAt.complete(
                                        System.nanoTime()
                                                + (done ? 0 : timeouts.retryDelay().toNanos()));
                            }
                        },
                        abort);
    }
}
