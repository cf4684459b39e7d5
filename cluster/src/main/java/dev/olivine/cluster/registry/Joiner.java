package dev.olivine.cluster.registry;

import dev.olivine.cluster.gossip.Status;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.home.Charter;
import dev.olivine.cluster.link.Refusal;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.Planner;
import dev.olivine.cluster.raft.Timing;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.settings.ClusterSettings;
import dev.olivine.server.settings.Endpoint;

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
public final class Joiner {
    private static final Logger LOG = LoggerFactory.getLogger(Joiner.class);

    private final Charter charter;
    private final Topology topology;
    private final Registrar registrar;
    private final Timing timing;
    private final RandomGenerator random;
    private long retryAtNanos = System.nanoTime();
    private String lastLogged = "";

    /** The cluster's members when this node first knew them, which its list is compared with. */
    private @Nullable List<Member> met;

    private long metAtNanos;

    public Joiner(
            Charter charter,
            Topology topology,
            Registrar registrar,
            Timing timing,
            RandomGenerator random) {
        this.charter = charter;
        this.topology = topology;
        this.registrar = registrar;
        this.timing = timing;
        this.random = random;
    }

    /** What must be the same on all the nodes that found a cluster. */
    public static String terms(Charter charter) {
        return "cluster-nodes "
                + ClusterSettings.text(charter.listed())
                + " and cluster-groups "
                + charter.groupsWanted();
    }

    /**
     * Takes the next step, if one is possible now.
     *
     * @throws IOException if this node can never join with its settings
     */
    public void step() throws IOException {
        Plan plan = charter.plan();
        if (plan == null) {
            found();
        } else if (!plan.includes(charter.self()) && System.nanoTime() - retryAtNanos >= 0) {
            try {
                Plan next = wanted(plan);
                if (next != null) {
                    var _ = registrar.propose(next.knownAs(charter.listed()));
                    retryAtNanos = System.nanoTime() + timing.election().toNanos();
                }
            } catch (Refusal e) {
                await(String.valueOf(e.getMessage()));
                retryAtNanos = System.nanoTime() + timing.election().toNanos();
            }
        }
    }

    private void found() throws IOException {
        List<Member> founders = new ArrayList<>();
        for (Endpoint address : charter.listed()) {
            Status status = topology.statusAt(address);
            if (status == null || !status.cluster().isEmpty()) {
                await("a new cluster needs all of its nodes once");
                return;
            } else if (!status.terms().equals(terms(charter))) {
                await(address + " has " + status.terms() + ", but this node has " + terms(charter));
                return;
            }
            founders.add(status.node());
        }
        if (founders.getFirst().equals(charter.self())) {
            charter.adopt(Planner.found(Member.newId(random), founders, charter.groupsWanted()));
        }
    }

    /** Null while it is too early to say who is up. */
    private @Nullable Plan wanted(Plan plan) throws IOException {
        Member self = charter.self();
        Optional<Member> emptied = plan.memberAt(self.address());
        if (emptied.isPresent()) {
            return Planner.replace(plan, emptied.get(), self);
        } else if (met == null) {
            met = plan.members();
            metAtNanos = System.nanoTime();
        }
        List<Member> unlisted =
                met.stream().filter(node -> !charter.listed().contains(node.address())).toList();
        if (unlisted.isEmpty()) {
            if (plan.seats().keySet().stream().anyMatch(group -> topology.isMoving(plan, group))) {
                throw new Refusal("some groups are moving, or have no leader");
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
        return System.nanoTime() - metAtNanos < timing.silence().toNanos()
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
