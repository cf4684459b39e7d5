package dev.olivine.cluster;

import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.registry.PlanRegistry;

import org.apache.ratis.server.protocol.TermIndex;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Brings one replica in line with the plan and with what the other nodes report. Only the {@link
 * NodeRuntime}'s maintenance thread uses it.
 */
final class ReplicaMonitor {
    private final Topology topology;
    private final RaftReplicas replicas;
    private final GroupRebalancer rebalancer;

    ReplicaMonitor(Topology topology, RaftReplicas replicas, GroupRebalancer rebalancer) {
        this.topology = topology;
        this.replicas = replicas;
        this.rebalancer = rebalancer;
    }

    /** Deletes the replica if its group has moved away, and throws if it has failed. */
    void check(ClusterPlan plan, RaftReplica replica) throws IOException {
        Topology.LeaderReport leaderReport = topology.leaderReportOf(replica.group());
        if (!plan.assignedNodes(replica.group()).contains(topology.self())) {
            if (leaderReport != null && hasLeftOut(leaderReport, plan)) {
                replicas.delete(replica);
                return;
            }
        } else if (!replica.isOpen()) {
            throw new IOException(
                    "Raft has closed "
                            + ClusterPlan.nameOf(replica.group())
                            + ", for the fault that is logged above");
        }
        if (leaderReport != null) {
            replica.noteLeaderAt(leaderReport.replicaStatus().index());
        }
        if (replica.guard().lacksEntries()) {
            limitLoss(plan, replica);
        }
        if (replica.machine() instanceof PlanRegistry registry) {
            registry.compactIfDue();
        } else if (replica.machine() instanceof SlotGroup group) {
            group.checkTerm();
            group.setPeerLowOnMemory(
                    plan.assignedNodes(replica.group()).stream()
                            .filter(node -> !node.equals(topology.self()))
                            .map(topology::statusOf)
                            .anyMatch(status -> status != null && status.lowOnMemory()));
            if (leaderReport != null) {
                group.noteLeaderAt(leaderReport.replicaStatus().index());
            }
        }
        if (replica.leads()) {
            replica.trimLogCache();
            rebalancer.rebalance(plan, replica);
        }
    }

    private void limitLoss(ClusterPlan plan, RaftReplica replica) throws IOException {
        List<ClusterMember> voters = new ArrayList<>(replica.knownVoters());
        voters.addAll(plan.assignedNodes(replica.group()));
        TermIndex bound = topology.lastEntryOf(replica.group(), voters);
        if (bound != null) {
            replica.guard().limitLossTo(bound);
        }
    }

    /** Returns whether the leader has dropped this node. One with an older plan may yet add it. */
    private boolean hasLeftOut(Topology.LeaderReport leaderReport, ClusterPlan plan) {
        List<ClusterMember> voters = leaderReport.replicaStatus().voters();
        return leaderReport.status().version() >= plan.version()
                && !voters.isEmpty()
                && !voters.contains(topology.self());
    }
}
