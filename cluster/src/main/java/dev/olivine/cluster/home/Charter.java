package dev.olivine.cluster.home;

import static dev.olivine.server.settings.Catalog.CLUSTER;

import dev.olivine.cluster.link.Signal;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Endpoint;
import dev.olivine.server.settings.Settings;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.List;

/** The latest plan that a node has heard of. Each was committed, so any node may pass it on. */
public final class Charter {
    private static final Logger LOG = LoggerFactory.getLogger(Charter.class);

    private final Home home;
    private final Settings settings;
    private final Signal changes;
    private volatile @Nullable Plan plan;

    public Charter(Home home, Settings settings, Signal changes) {
        this.home = home;
        this.settings = settings;
        this.changes = changes;
        this.plan = home.storedPlan();
    }

    public Member self() {
        return home.self();
    }

    /** Null until the first nodes have met. A node that has yet to join is not in it. */
    public @Nullable Plan plan() {
        return plan;
    }

    /** The others that this node keeps in touch with. */
    public List<Endpoint> others() {
        Plan known = plan;
        return (known == null ? listed() : known.addresses())
                .stream().filter(address -> !address.equals(self().address())).toList();
    }

    /** The addresses that this node was started with. */
    public List<Endpoint> listed() {
        return settings.get(CLUSTER.nodes);
    }

    /** How many groups this node would found a cluster with. */
    public int groupsWanted() {
        int groups = settings.get(CLUSTER.groups);
        return groups == 0 ? listed().size() : groups;
    }

    /**
     * Goes by a plan from now on, if it is a later one of this cluster.
     *
     * @throws IOException if the node cannot go on
     */
    public synchronized void adopt(Plan next) throws IOException {
        Plan before = plan;
        if (before != null
                && (!before.cluster().equals(next.cluster())
                        || before.version() >= next.version())) {
            return;
        }
        Home.checkGroups(next, settings);
        if (next.retired().contains(self().id())) {
            home.store(next);
            throw Home.replaced(next);
        } else if (next.includes(self())) {
            home.store(next);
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
