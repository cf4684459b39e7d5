package dev.olivine.cluster;

import dev.olivine.cluster.gossip.Status;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.Group;
import dev.olivine.cluster.link.Daemons;
import dev.olivine.cluster.plan.Member;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.raft.Timing;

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
final class Mover {
    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);

    /** A step that is under way, or has ended and is not to be repeated before some time. */
    private record Errand(boolean changesVoters, CompletableFuture<Long> nextAtNanos) {
        boolean isOver() {
            return nextAtNanos.isDone() && System.nanoTime() - nextAtNanos.join() >= 0;
        }
    }

    private final Topology topology;
    private final Timing timing;
    private final Consumer<Throwable> abort;
    private final Map<Integer, Errand> errands = new HashMap<>();

    Mover(Topology topology, Timing timing, Consumer<Throwable> abort) {
        this.topology = topology;
        this.timing = timing;
        this.abort = abort;
    }

    /** Starts the next step for a group that this node leads, if one is due. */
    void tend(Plan plan, Seat seat) {
        errands.values().removeIf(Errand::isOver);
        List<Member> voters = seat.voters().members();
        if (voters.isEmpty() || errands.containsKey(seat.group())) {
            return;
        }
        List<Member> keepers = plan.keepers(seat.group());
        Optional<Member> going =
                voters.stream()
                        .filter(node -> !keepers.contains(node))
                        .min(
                                Comparator.comparing(topology::isUp)
                                        .thenComparing(topology.self()::equals));
        if (going.isPresent() && !going.get().equals(topology.self())) {
            keepers.stream()
                    .filter(node -> !voters.contains(node) && hasSeat(node, seat))
                    .findFirst()
                    .ifPresent(coming -> swap(seat, voters, going.get(), coming));
            return;
        }
        // A leader that must go leaves its removal to the next.
        (going.isPresent() ? keepers : keepers.subList(0, 1))
                .stream()
                        .filter(
                                node ->
                                        voters.contains(node)
                                                && isFit(node, seat)
                                                && topology.isSteady(node))
                        .findFirst()
                        .ifPresent(next -> start(seat, false, () -> handOver(seat, next)));
    }

    /** Hands over every group that this node leads, and waits until each has gone or cannot. */
    void handOverAll(Collection<Seat> seats) {
        errands.values().stream()
                .filter(errand -> !errand.changesVoters())
                .forEach(errand -> errand.nextAtNanos().join());
        errands.clear();
        for (Seat seat : seats) {
            if (seat.leads()) {
                seat.voters().members().stream()
                        .filter(node -> isFit(node, seat))
                        .findFirst()
                        .ifPresent(next -> start(seat, false, () -> handOver(seat, next)));
            }
        }
        errands.values().forEach(errand -> errand.nextAtNanos().join());
    }

    private boolean hasSeat(Member node, Seat seat) {
        Status status = topology.statusOf(node);
        return status != null && status.seats().containsKey(seat.group());
    }

    /** Whether a follower is so close behind that a pause for it will be short. */
    private boolean isFit(Member node, Seat seat) {
        Status own = topology.statusOf(topology.self());
        Status.Holding lately = own == null ? null : own.seats().get(seat.group());
        return lately != null
                && topology.couldLead(node, seat.group())
                && seat.followers().isAt(node, lately.index() - 1);
    }

    /** One at a time on a node, because each may send a whole snapshot. */
    private void swap(Seat seat, List<Member> voters, Member going, Member coming) {
        if (errands.values().stream()
                .noneMatch(errand -> errand.changesVoters() && !errand.nextAtNanos().isDone())) {
            LOG.info("Moving {} from {} to {}", Plan.nameOf(seat.group()), going, coming);
            List<Member> next =
                    voters.stream().map(node -> node.equals(going) ? coming : node).toList();
            start(
                    seat,
                    true,
                    () -> seat.changeVoters(next).handle((_, failure) -> failure == null).join());
        }
    }

    private static boolean handOver(Seat seat, Member next) {
        if (seat.machine() instanceof Group group) {
            group.handOver(next);
        } else {
            seat.transferTo(next).exceptionally(_ -> Message.EMPTY).join();
        }
        return !seat.leads();
    }

    private void start(Seat seat, boolean changesVoters, BooleanSupplier step) {
        CompletableFuture<Long> nextAt = new CompletableFuture<>();
        errands.put(seat.group(), new Errand(changesVoters, nextAt));
        var _ =
                Daemons.start(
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
