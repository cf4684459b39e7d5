package dev.olivine.cluster.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.gossip.Gossip;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.home.Charter;
import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Refusal;
import dev.olivine.cluster.link.Topic;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.raft.Timing;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.function.Supplier;

/**
 * Changes the plan. Any node works out the next version, and the registry's leader commits it
 * unless another came first.
 */
public final class Registrar {
    /** What became of a proposal. */
    public enum Outcome {
        COMMITTED,
        NOT_DONE,
        UNKNOWN
    }

    private final Charter charter;
    private final Topology topology;
    private final Gossip gossip;
    private final Seat.Site site;
    private final Supplier<@Nullable Registry> registry;

    /** Takes what gives this node's copy of the registry, if it has one. */
    public Registrar(
            Charter charter,
            Topology topology,
            Gossip gossip,
            Seat.Site site,
            Supplier<@Nullable Registry> registry) {
        this.charter = charter;
        this.topology = topology;
        this.gossip = gossip;
        this.site = site;
        this.registry = registry;
    }

    /**
     * Has a plan committed, and waits a while for every node that is up to have that version.
     *
     * @throws Refusal if it was not done, with the reason
     */
    public Outcome propose(Plan next) throws Refusal {
        Timing timing = site.timing();
        var _ =
                topology.heard()
                        .awaitUntil(
                                () -> topology.leaderOf(Plan.REGISTRY) != null, timing.request());
        Member leader = topology.leaderOf(Plan.REGISTRY);
        if (leader == null) {
            throw new Refusal("the cluster's registry has no leader");
        }
        Outcome outcome;
        try {
            byte[] text = PlanText.write(next);
            byte[] answer =
                    leader.equals(charter.self())
                            ? answer(text)
                            : site.switchboard()
                                    .call(
                                            leader.address(),
                                            new Frame(Topic.PROPOSE, text),
                                            timing.call().multipliedBy(2));
            outcome = Outcome.valueOf(new String(answer, UTF_8));
        } catch (Refusal e) {
            throw e;
        } catch (IOException e) {
            return Outcome.UNKNOWN;
        }
        var _ =
                topology.heard()
                        .awaitUntil(
                                () ->
                                        next.members().stream()
                                                .map(topology::statusOf)
                                                .allMatch(
                                                        status ->
                                                                status == null
                                                                        || status.version()
                                                                                >= next.version()),
                                timing.silence());
        return outcome;
    }

    /** At the registry's leader. A refusal says that nothing was done. */
    public byte[] answer(byte[] text) throws IOException {
        Plan next = PlanText.read(text);
        Plan plan = charter.plan();
        Registry own = registry.get();
        if (plan == null
                || own == null
                || !own.seat().leads()
                || !plan.cluster().equals(next.cluster())) {
            throw new Refusal(charter.self() + " does not lead the cluster's registry");
        }
        Outcome outcome = Outcome.NOT_DONE;
        if (next.version() == plan.version() + 1) {
            for (Member node : next.members()) {
                if (!plan.includes(node)) {
                    requireReachable(node);
                }
            }
            outcome = commit(own, next);
        }
        return outcome.name().getBytes(UTF_8);
    }

    private Outcome commit(Registry own, Plan next) throws Refusal {
        try {
            return own.propose(next, site.timing().request())
                    ? Outcome.COMMITTED
                    : Outcome.NOT_DONE;
        } catch (Refusal e) {
            throw e;
        } catch (IOException e) {
            return Outcome.UNKNOWN;
        }
    }

    /** Groups must not be sent to an address at which the new node is not. */
    private void requireReachable(Member node) throws Refusal {
        Member there;
        try {
            there = gossip.identify(node.address());
        } catch (IOException e) {
            throw new Refusal(charter.self() + " cannot reach " + node + ": " + e.getMessage());
        }
        if (!there.equals(node)) {
            throw new Refusal("another node answers at " + node);
        }
    }
}
