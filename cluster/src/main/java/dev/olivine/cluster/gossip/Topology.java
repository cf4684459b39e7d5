package dev.olivine.cluster.gossip;

import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.server.config.value.Endpoint;

import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Who is up and who leads, by what this node has last heard from each, itself included. */
public final class Topology {
    /** A group's leader, and what it said. */
    public record LeaderReport(NodeStatus status, NodeStatus.ReplicaStatus replicaStatus) {}

    private record Report(NodeStatus status, long heardNanos, long steadySinceNanos) {}

    private final LatestPlan latestPlan;
    private final ClusterTimeouts timeouts;
    private final ChangeSignal heard = new ChangeSignal();
    private final Map<Endpoint, Report> reports = new ConcurrentHashMap<>();
    private final AtomicLongArray lastLedNanos = new AtomicLongArray(ClusterPlan.REGISTRY + 1);

    public Topology(LatestPlan latestPlan, ClusterTimeouts timeouts) {
        this.latestPlan = latestPlan;
        this.timeouts = timeouts;
        IntStream.range(0, lastLedNanos.length()).forEach(this::noteLed);
    }

    public ClusterMember self() {
        return latestPlan.self();
    }

    public @Nullable ClusterPlan plan() {
        return latestPlan.plan();
    }

    /** Returns the signal that every report raises. */
    public ChangeSignal heard() {
        return heard;
    }

    /**
     * Records what the node at an address has just said. The status is null if it cannot be
     * reached.
     */
    public void report(Endpoint address, @Nullable NodeStatus status) {
        long now = System.nanoTime();
        reports.compute(
                address,
                (_, before) ->
                        status == null
                                ? null
                                : new Report(
                                        status,
                                        now,
                                        before != null && isFresh(before)
                                                ? before.steadySinceNanos()
                                                : now));
        heard.raise();
    }

    /** Returns the status of whichever node answers at an address, or null if none does. */
    public @Nullable NodeStatus statusAt(Endpoint address) {
        Report report = reports.get(address);
        return report != null && isFresh(report) ? report.status() : null;
    }

    /** Returns a node's status, or null if it is silent or another node has its address. */
    public @Nullable NodeStatus statusOf(ClusterMember node) {
        NodeStatus status = statusAt(node.address());
        return status != null && status.node().equals(node) ? status : null;
    }

    public boolean isUp(ClusterMember node) {
        return statusOf(node) != null;
    }

    /** Returns whether a node has the group's data and means to stay. */
    public boolean couldLead(ClusterMember node, int group) {
        NodeStatus status = statusOf(node);
        return status != null && !status.leaving() && status.isCurrentIn(group);
    }

    /** Returns whether a node has answered without a break for a while. */
    public boolean isSteady(ClusterMember node) {
        Report report = reports.get(node.address());
        return report != null
                && System.nanoTime() - report.steadySinceNanos() > timeouts.election().toNanos();
    }

    /**
     * Returns the report of a group's leader, or null if no live node leads in the latest term that
     * any of them knows.
     */
    public @Nullable LeaderReport leaderReportOf(int group) {
        LeaderReport leaderReport = null;
        long term = 0;
        for (Report report : reports.values()) {
            NodeStatus.ReplicaStatus replicaStatus =
                    isFresh(report) ? report.status().replicas().get(group) : null;
            if (replicaStatus != null && replicaStatus.term() >= term) {
                term = replicaStatus.term();
                leaderReport =
                        replicaStatus.role() == NodeStatus.Role.LEADS
                                ? new LeaderReport(report.status(), replicaStatus)
                                : leaderReport;
            }
        }
        return leaderReport != null && leaderReport.replicaStatus().term() == term
                ? leaderReport
                : null;
    }

    public @Nullable ClusterMember leaderOf(int group) {
        LeaderReport leaderReport = leaderReportOf(group);
        return leaderReport == null ? null : leaderReport.status().node();
    }

    /**
     * A group's nodes as clients are shown them, leader first. During an election that is any which
     * answers, since it holds a request until it can say where to go.
     */
    public List<ClusterMember> shownNodes(ClusterPlan plan, int group) {
        LeaderReport leaderReport = leaderReportOf(group);
        List<ClusterMember> assignedNodes =
                leaderReport == null || leaderReport.replicaStatus().voters().isEmpty()
                        ? plan.assignedNodes(group)
                        : leaderReport.replicaStatus().voters();
        return Stream.concat(
                        Stream.ofNullable(leaderReport).map(its -> its.status().node()),
                        assignedNodes.stream()
                                .sorted(
                                        Comparator.comparing((ClusterMember node) -> !isUp(node))
                                                .thenComparing(ClusterMember::address)))
                .distinct()
                .toList();
    }

    /**
     * Returns whether a group's voters may not yet be those of the plan. Only its leader can say.
     */
    public boolean isMoving(ClusterPlan plan, int group) {
        LeaderReport leaderReport = leaderReportOf(group);
        return leaderReport == null
                || !Set.copyOf(leaderReport.replicaStatus().voters())
                        .equals(Set.copyOf(plan.assignedNodes(group)));
    }

    /** Returns whether a node that should keep a group is up, but is behind or cannot vote. */
    public boolean hasLaggingReplica(ClusterPlan plan, int group) {
        return plan.assignedNodes(group).stream()
                .map(this::statusOf)
                .anyMatch(status -> status != null && !status.isCurrentIn(group));
    }

    /**
     * Returns an entry past which nothing that a group has committed can lie, or null if too few
     * nodes answer to tell. That is the leader's last, or else the latest of all the voters'.
     */
    public @Nullable TermIndex lastEntryOf(int group, Collection<ClusterMember> voters) {
        LeaderReport leaderReport = leaderReportOf(group);
        if (leaderReport != null) {
            return leaderReport.replicaStatus().last();
        }
        List<TermIndex> lasts = new ArrayList<>();
        for (ClusterMember voter : voters) {
            NodeStatus status = statusOf(voter);
            NodeStatus.ReplicaStatus replicaStatus =
                    status == null ? null : status.replicas().get(group);
            if (replicaStatus == null) {
                return null;
            }
            lasts.add(replicaStatus.last());
        }
        return Collections.max(lasts);
    }

    public void noteLed(int group) {
        lastLedNanos.set(group, System.nanoTime());
    }

    /** Returns whether a group has lacked a leader for longer than an election takes. */
    public boolean isInOutage(int group) {
        return System.nanoTime() - lastLedNanos.get(group) > timeouts.outage().toNanos();
    }

    private boolean isFresh(Report report) {
        return report.status().node().equals(self())
                || System.nanoTime() - report.heardNanos() < timeouts.silence().toNanos();
    }
}
