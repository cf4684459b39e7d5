package dev.olivine.cluster.gossip;

import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.server.config.Endpoint;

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
    public record Lead(NodeStatus status, NodeStatus.Holding holding) {}

    private record Report(NodeStatus status, long heardNanos, long steadySinceNanos) {}

    private final LatestPlan latestPlan;
    private final ClusterTimeouts timing;
    private final ChangeSignal heard = new ChangeSignal();
    private final Map<Endpoint, Report> reports = new ConcurrentHashMap<>();
    private final AtomicLongArray lastLedNanos = new AtomicLongArray(ClusterPlan.REGISTRY + 1);

    public Topology(LatestPlan latestPlan, ClusterTimeouts timing) {
        this.latestPlan = latestPlan;
        this.timing = timing;
        IntStream.range(0, lastLedNanos.length()).forEach(this::noteLed);
    }

    public ClusterMember self() {
        return latestPlan.self();
    }

    public @Nullable ClusterPlan plan() {
        return latestPlan.plan();
    }

    /** Raised by every report. */
    public ChangeSignal heard() {
        return heard;
    }

    /** Takes what the node at an address has just said, or null if it cannot be reached. */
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

    /** Null unless some node answers there. */
    public @Nullable NodeStatus statusAt(Endpoint address) {
        Report report = reports.get(address);
        return report != null && isFresh(report) ? report.status() : null;
    }

    /** Null unless that very node answers. */
    public @Nullable NodeStatus statusOf(ClusterMember node) {
        NodeStatus status = statusAt(node.address());
        return status != null && status.node().equals(node) ? status : null;
    }

    public boolean isUp(ClusterMember node) {
        return statusOf(node) != null;
    }

    /** Whether a node has the group's data and means to stay. */
    public boolean couldLead(ClusterMember node, int group) {
        NodeStatus status = statusOf(node);
        return status != null && !status.leaving() && status.isCurrentIn(group);
    }

    /** Whether a node has answered without a break for a while. */
    public boolean isSteady(ClusterMember node) {
        Report report = reports.get(node.address());
        return report != null
                && System.nanoTime() - report.steadySinceNanos() > timing.election().toNanos();
    }

    /** Null if no node that answers leads in the latest term that any of them knows. */
    public @Nullable Lead leadOf(int group) {
        Lead lead = null;
        long term = 0;
        for (Report report : reports.values()) {
            NodeStatus.Holding holding =
                    isFresh(report) ? report.status().seats().get(group) : null;
            if (holding != null && holding.term() >= term) {
                term = holding.term();
                lead =
                        holding.standing() == NodeStatus.Standing.LEADS
                                ? new Lead(report.status(), holding)
                                : lead;
            }
        }
        return lead != null && lead.holding().term() == term ? lead : null;
    }

    public @Nullable ClusterMember leaderOf(int group) {
        Lead lead = leadOf(group);
        return lead == null ? null : lead.status().node();
    }

    /**
     * A group's nodes as clients are shown them, leader first. During an election that is any which
     * answers, since it holds a request until it can say where to go.
     */
    public List<ClusterMember> shownNodes(ClusterPlan plan, int group) {
        Lead lead = leadOf(group);
        List<ClusterMember> keepers =
                lead == null || lead.holding().voters().isEmpty()
                        ? plan.keepers(group)
                        : lead.holding().voters();
        return Stream.concat(
                        Stream.ofNullable(lead).map(its -> its.status().node()),
                        keepers.stream()
                                .sorted(
                                        Comparator.comparing((ClusterMember node) -> !isUp(node))
                                                .thenComparing(ClusterMember::address)))
                .distinct()
                .toList();
    }

    /** Whether a group's voters may not yet be those of the plan. Only its leader can say. */
    public boolean isMoving(ClusterPlan plan, int group) {
        Lead lead = leadOf(group);
        return lead == null
                || !Set.copyOf(lead.holding().voters()).equals(Set.copyOf(plan.keepers(group)));
    }

    /** Returns whether a node that should keep a group is up, but is behind or cannot vote. */
    public boolean hasLaggard(ClusterPlan plan, int group) {
        return plan.keepers(group).stream()
                .map(this::statusOf)
                .anyMatch(status -> status != null && !status.isCurrentIn(group));
    }

    /**
     * Returns an entry past which nothing that a group has committed can lie, or null if too few
     * nodes answer to tell. That is the leader's last, or else the latest of all the voters'.
     */
    public @Nullable TermIndex lastEntryOf(int group, Collection<ClusterMember> voters) {
        Lead lead = leadOf(group);
        if (lead != null) {
            return lead.holding().last();
        }
        List<TermIndex> lasts = new ArrayList<>();
        for (ClusterMember voter : voters) {
            NodeStatus status = statusOf(voter);
            NodeStatus.Holding holding = status == null ? null : status.seats().get(group);
            if (holding == null) {
                return null;
            }
            lasts.add(holding.last());
        }
        return Collections.max(lasts);
    }

    public void noteLed(int group) {
        lastLedNanos.set(group, System.nanoTime());
    }

    /** Whether a group has lacked a leader for longer than an election takes. */
    public boolean isOut(int group) {
        return System.nanoTime() - lastLedNanos.get(group) > timing.outage().toNanos();
    }

    private boolean isFresh(Report report) {
        return report.status().node().equals(self())
                || System.nanoTime() - report.heardNanos() < timing.silence().toNanos();
    }
}
