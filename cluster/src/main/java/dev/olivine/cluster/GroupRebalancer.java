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
    private record Errand(boolean changesVoters, CompletableFuture<Long> nextAtNanos) {
        boolean isOver() {
            return nextAtNanos.isDone() && System.nanoTime() - nextAtNanos.join() >= 0;
        }
    }

    private final Topology topology;
    private final ClusterTimeouts timing;
    private final Consumer<Throwable> abort;
    private final Map<Integer, Errand> errands = new HashMap<>();

    GroupRebalancer(Topology topology, ClusterTimeouts timing, Consumer<Throwable> abort) {
        this.topology = topology;
        this.timing = timing;
        this.abort = abort;
    }

    /** Starts the next step for a group that this node leads, if one is due. */
    void tend(ClusterPlan plan, RaftReplica replica) {
        errands.values().removeIf(Errand::isOver);
        List<ClusterMember> voters = replica.voters().members();
        if (voters.isEmpty() || errands.containsKey(replica.group())) {
            return;
        }
        List<ClusterMember> keepers = plan.keepers(replica.group());
        Optional<ClusterMember> going =
                voters.stream()
                        .filter(node -> !keepers.contains(node))
                        .min(
                                Comparator.comparing(topology::isUp)
                                        .thenComparing(topology.self()::equals));
        if (going.isPresent() && !going.get().equals(topology.self())) {
            keepers.stream()
                    .filter(node -> !voters.contains(node) && hasSeat(node, replica))
                    .findFirst()
                    .ifPresent(coming -> swap(replica, voters, going.get(), coming));
            return;
        }
        // A leader that must go leaves its removal to the next.
        (going.isPresent() ? keepers : keepers.subList(0, 1))
                .stream()
                        .filter(
                                node ->
                                        voters.contains(node)
                                                && isFit(node, replica)
                                                && topology.isSteady(node))
                        .findFirst()
                        .ifPresent(next -> start(replica, false, () -> handOver(replica, next)));
    }

    /** Hands over every group that this node leads, and waits until each has gone or cannot. */
    void handOverAll(Collection<RaftReplica> seats) {
        errands.values().stream()
                .filter(errand -> !errand.changesVoters())
                .forEach(errand -> errand.nextAtNanos().join());
        errands.clear();
        for (RaftReplica replica : seats) {
            if (replica.leads()) {
                replica.voters().members().stream()
                        .filter(node -> isFit(node, replica))
                        .findFirst()
                        .ifPresent(next -> start(replica, false, () -> handOver(replica, next)));
            }
        }
        errands.values().forEach(errand -> errand.nextAtNanos().join());
    }

    private boolean hasSeat(ClusterMember node, RaftReplica replica) {
        NodeStatus status = topology.statusOf(node);
        return status != null && status.seats().containsKey(replica.group());
    }

    /** Whether a follower is so close behind that a pause for it will be short. */
    private boolean isFit(ClusterMember node, RaftReplica replica) {
        NodeStatus own = topology.statusOf(topology.self());
        NodeStatus.Holding lately = own == null ? null : own.seats().get(replica.group());
        return lately != null
                && topology.couldLead(node, replica.group())
                && replica.followers().isAt(node, lately.index() - 1);
    }

    /** One at a time on a node, because each may send a whole snapshot. */
    private void swap(
            RaftReplica replica,
            List<ClusterMember> voters,
            ClusterMember going,
            ClusterMember coming) {
        if (errands.values().stream()
                .noneMatch(errand -> errand.changesVoters() && !errand.nextAtNanos().isDone())) {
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

    private void start(RaftReplica replica, boolean changesVoters, BooleanSupplier step) {
        CompletableFuture<Long> nextAt = new CompletableFuture<>();
        errands.put(replica.group(), new Errand(changesVoters, nextAt));
        var _ =
                NodeThreads.start(
                        "mover",
                        () -> {
                            boolean done = false;
                            try {
                                done = step.getAsBoolean();
                            } finally {
                                nextAt.complete(
                                        System.nanoTime()
                                                + (done ? 0 : timing.respite().toNanos()));
                            }
                        },
                        abort);
    }
}
