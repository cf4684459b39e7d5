package dev.olivine.cluster.node;

import static dev.olivine.server.config.SettingCatalog.CLUSTER;

import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.Endpoint;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.List;

/** The latest plan that a node has heard of. Each was committed, so any node may pass it on. */
public final class LatestPlan {
    private static final Logger LOG = LoggerFactory.getLogger(LatestPlan.class);

    private final LockedNodeDirectory nodeDirectory;
    private final Settings settings;
    private final ChangeSignal changes;
    private volatile @Nullable ClusterPlan plan;

    public LatestPlan(LockedNodeDirectory nodeDirectory, Settings settings, ChangeSignal changes) {
        this.nodeDirectory = nodeDirectory;
        this.settings = settings;
        this.changes = changes;
        this.plan = nodeDirectory.storedPlan();
    }

    public ClusterMember self() {
        return nodeDirectory.self();
    }

    /**
     * Returns the plan, or null until the first nodes have met. A node that has yet to join is not
     * in it.
     */
    public @Nullable ClusterPlan plan() {
        return plan;
    }

    /** Returns the addresses of the nodes that this node gossips with. */
    public List<Endpoint> others() {
        ClusterPlan known = plan;
        return (known == null ? listed() : known.addresses())
                .stream().filter(address -> !address.equals(self().address())).toList();
    }

    /** Returns the addresses that this node was started with. */
    public List<Endpoint> listed() {
        return settings.get(CLUSTER.nodes);
    }

    /** Returns how many groups this node would found a cluster with. */
    public int groupsWanted() {
        int groups = settings.get(CLUSTER.groups);
        return groups == 0 ? listed().size() : groups;
    }

    /**
     * Goes by a plan from now on, if it is a later one of this cluster.
     *
     * @throws IOException if the node cannot go on
     */
    public synchronized void adopt(ClusterPlan next) throws IOException {
        ClusterPlan before = plan;
        if (before != null
                && (!before.cluster().equals(next.cluster())
                        || before.version() >= next.version())) {
            return;
        }
        LockedNodeDirectory.checkGroups(next, settings);
        if (next.retired().contains(self().id())) {
            nodeDirectory.store(next);
            throw LockedNodeDirectory.replaced(next);
        } else if (next.includes(self())) {
            nodeDirectory.store(next);
        }
        plan = next;
        if (before == null || !before.members().equals(next.members())) {
            LOG.info(
                    "The cluster's nodes are {}, and its groups number {}",
                    ClusterSettings.text(next.addresses()),
                    next.groups());
        }
        changes.raise();
    }
}
