package dev.olivine.cluster.serve;

import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** Says where a request should go that this node cannot serve. */
public final class Redirects {
    private static final String DOWN = "CLUSTERDOWN The cluster is down";

    private final Topology topology;
    private final SlotGroups groups;
    private final ClusterTimeouts timeouts;

    public Redirects(Topology topology, SlotGroups groups, ClusterTimeouts timeouts) {
        this.topology = topology;
        this.groups = groups;
        this.timeouts = timeouts;
    }

    @Nullable ClusterPlan knownPlan() {
        return topology.plan();
    }

    /** Returns the plan, after a wait if need be. Throws CLUSTERDOWN if there is still none. */
    ClusterPlan plan() {
        ClusterPlan plan = topology.plan();
        if (plan == null) {
            var _ = await(0, () -> topology.plan() != null);
            plan = topology.plan();
        }
        if (plan == null) {
            throw CommandException.redirection("CLUSTERDOWN Hash slot not served");
        }
        return plan;
    }

    /**
     * Waits out an election. Returns the error to send, or null if this node serves the slot by
     * then.
     */
    @Nullable String awaitLeader(int slot) {
        int group = plan().groupOf(slot);
        var _ = await(group, () -> groups.serving(group) != null || otherLeader(group) != null);
        if (groups.serving(group) != null) {
            return null;
        }
        ClusterMember leader = otherLeader(group);
        return leader == null ? DOWN : moved(slot, leader);
    }

    /** Throws unless each group that this node keeps has a leader, even after a wait. */
    void awaitLeaders() {
        var _ = plan();
        for (SlotGroup group : groups.all()) {
            if (!await(group.number(), () -> hasLeader(group))) {
                throw CommandException.redirection(DOWN);
            }
        }
    }

    /**
     * Throws unless each of this node's groups has a leader. It does not wait, so shards may be
     * locked.
     */
    void requireLeaders() {
        if (topology.plan() == null || !groups.all().stream().allMatch(this::hasLeader)) {
            // Not CLUSTERDOWN, which would say that a script has done nothing so far either.
            throw CommandException.error("one of this node's groups has no leader");
        }
    }

    boolean isInOutage(int group) {
        return topology.isInOutage(group);
    }

    /** Returns the error for a request that has certainly had no effect. */
    String notDone(int slot) {
        return slot == Slots.NONE
                ? "TRYAGAIN A group's leader changed during the request"
                : Objects.requireNonNullElseGet(
                        awaitLeader(slot), () -> moved(slot, topology.self()));
    }

    private boolean hasLeader(SlotGroup group) {
        return group.serving() != null || otherLeader(group.number()) != null;
    }

    private boolean await(int group, BooleanSupplier condition) {
        return topology.heard()
                .awaitUntil(
                        condition, topology.isInOutage(group) ? Duration.ZERO : timeouts.request());
    }

    private @Nullable ClusterMember otherLeader(int group) {
        ClusterMember leader = topology.leaderOf(group);
        return topology.self().equals(leader) ? null : leader;
    }

    private static String moved(int slot, ClusterMember node) {
        return "MOVED " + slot + " " + node.address().host() + ":" + node.address().port();
    }
}
