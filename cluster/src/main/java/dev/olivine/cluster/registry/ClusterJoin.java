package dev.olivine.cluster.registry;

import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.node.LatestPlan;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Planner;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.value.Endpoint;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Gets a node with an empty directory into a plan. The first node of the list founds the cluster,
 * once it has met all the others. If there is a cluster already, the node's list says what it
 * wants.
 */
public final class ClusterJoin {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterJoin.class);

    private final LatestPlan latestPlan;
    private final Topology topology;
    private final PlanUpdater planUpdater;
    private final ClusterTimeouts timeouts;
    private final RandomGenerator random;
    private long retryAtNanos = System.nanoTime();
    private String lastLogged = "";

    /** The cluster's members when this node first knew them, which its list is compared with. */
    private @Nullable List<ClusterMember> met;

    private long metAtNanos;

    public ClusterJoin(
            LatestPlan latestPlan,
            Topology topology,
            PlanUpdater planUpdater,
            ClusterTimeouts timeouts,
            RandomGenerator random) {
        this.latestPlan = latestPlan;
        this.topology = topology;
        this.planUpdater = planUpdater;
        this.timeouts = timeouts;
        this.random = random;
    }

    /** Returns the settings that must be the same on all the nodes that found a cluster. */
    public static String foundingSettings(LatestPlan latestPlan) {
        return "cluster-nodes "
                + ClusterSettings.text(latestPlan.listed())
                + " and cluster-groups "
                + latestPlan.groupsWanted();
    }

    /**
     * Takes the next step, if one is possible now.
     *
     * @throws IOException if this node can never join with its settings
     */
    public void step() throws IOException {
        ClusterPlan plan = latestPlan.plan();
        if (plan == null) {
            found();
        } else if (!plan.includes(latestPlan.self()) && System.nanoTime() - retryAtNanos >= 0) {
            try {
                ClusterPlan next = wanted(plan);
                if (next != null) {
                    var _ = planUpdater.propose(next.knownAs(latestPlan.listed()));
                    retryAtNanos = System.nanoTime() + timeouts.election().toNanos();
                }
            } catch (CallRefusedException e) {
                await(String.valueOf(e.getMessage()));
                retryAtNanos = System.nanoTime() + timeouts.election().toNanos();
            }
        }
    }

    private void found() throws IOException {
        List<ClusterMember> founders = new ArrayList<>();
        for (Endpoint address : latestPlan.listed()) {
            NodeStatus status = topology.statusAt(address);
            if (status == null || !status.cluster().isEmpty()) {
                await("a new cluster needs all of its nodes once");
                return;
            } else if (!status.foundingSettings().equals(foundingSettings(latestPlan))) {
                await(
                        address
                                + " has "
                                + status.foundingSettings()
                                + ", but this node has "
                                + foundingSettings(latestPlan));
                return;
            }
            founders.add(status.node());
        }
        if (founders.getFirst().equals(latestPlan.self())) {
            latestPlan.adopt(
                    Planner.found(
                            ClusterMember.newId(random), founders, latestPlan.groupsWanted()));
        }
    }

    /**
     * Returns the plan that would include this node, or null while it is too early to say who is
     * up.
     */
    private @Nullable ClusterPlan wanted(ClusterPlan plan) throws IOException {
        ClusterMember self = latestPlan.self();
        Optional<ClusterMember> emptied = plan.memberAt(self.address());
        if (emptied.isPresent()) {
            return Planner.replace(plan, emptied.get(), self);
        } else if (met == null) {
            met = plan.members();
            metAtNanos = System.nanoTime();
        }
        List<ClusterMember> unlisted =
                met.stream().filter(node -> !latestPlan.listed().contains(node.address())).toList();
        if (unlisted.isEmpty()) {
            if (plan.assignments().keySet().stream()
                    .anyMatch(group -> topology.isMoving(plan, group))) {
                throw new CallRefusedException("some groups are moving, or have no leader");
            } else if (plan.members().size() == ClusterSettings.MAX_NODES) {
                throw new DataException(
                        "The cluster has "
                                + ClusterSettings.MAX_NODES
                                + " nodes, which is the most.");
            }
            return Planner.add(plan, self);
        } else if (unlisted.size() > 1
                || !plan.includes(unlisted.getFirst())
                || topology.isUp(unlisted.getFirst())) {
            throw new DataException(
                    "The cluster's nodes are "
                            + ClusterSettings.text(plan.addresses())
                            + ". To add this node, cluster-nodes must list them all and this one."
                            + " To replace one, stop it and list this node in its place.");
        }
        return System.nanoTime() - metAtNanos < timeouts.silence().toNanos()
                ? null
                : Planner.replace(plan, unlisted.getFirst(), self);
    }

    private void await(String reason) {
        if (!reason.equals(lastLogged)) {
            lastLogged = reason;
            LOG.info("Waiting to join: {}", reason);
        }
    }
}
