package dev.olivine.cluster.serve;

import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.GroupEvictor;
import dev.olivine.server.engine.GroupEvictor.Survey;
import dev.olivine.server.engine.UnitOfWork;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/**
 * Makes room on a node by comparing the keys of all the groups that it keeps.
 *
 * <p>Only a group's leader may delete its keys, and only the leader sees them being read. So each
 * round asks every leader, this node included, for a survey. The one with the best candidate evicts
 * a batch, and stops early at keys that are clearly worth more than those of the others.
 */
public final class ClusterEviction implements Evictor.Strategy {
    /**
     * Evicting in batches spreads the cost of the calls. A batch is this fraction of the memory
     * limit, up to a maximum.
     */
    private static final int BATCHES_IN_LIMIT = 128;

    private static final long MAX_BATCH_BYTES = 512 << 10;
    private static final Duration POLL = Duration.ofMillis(1);

    /**
     * A leader's groups, of those that this node keeps.
     *
     * @param tieBreaker decides between equal surveys. Each leader wins as often as it has keys.
     */
    private record Offer(
            ClusterMember leader, List<Integer> groups, Survey survey, double tieBreaker) {}

    private static final Comparator<Offer> BEST_FIRST =
            Comparator.comparingLong((Offer offer) -> offer.survey().best())
                    .thenComparingDouble(Offer::tieBreaker)
                    .reversed();

    private final Topology topology;
    private final SlotGroups groups;
    private final RaftReplica.LocalNode localNode;
    private final RandomGenerator random;
    private final EvictionService service;

    /**
     * By group, the log index of evictions that this node asked for and has yet to apply. Until
     * then it asks for no more there, or a follower that lags would empty the group.
     */
    private final Map<Integer, Long> awaited = new HashMap<>();

    private long awaitedUntilNanos;

    public ClusterEviction(
            Topology topology,
            SlotGroups groups,
            RaftReplica.LocalNode localNode,
            Engine engine,
            RandomGenerator random) {
        this.topology = topology;
        this.groups = groups;
        this.localNode = localNode;
        this.random = random;
        this.service = new EvictionService(groups, localNode, engine, random);
    }

    /** Answers another node's call. */
    public byte[] answer(byte[] call) throws IOException {
        return service.answer(call);
    }

    @Override
    public boolean evict(Engine engine, UnitOfWork work, Evictor.EvictionRules rules) {
        while (engine.limit().isExceeded() && awaitsEvictions()) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        if (!engine.limit().isExceeded()) {
            return true;
        }
        long bytes = Math.clamp(engine.limit().bytes() / BATCHES_IN_LIMIT, 1, MAX_BATCH_BYTES);
        List<Offer> offers = collectOffers(engine, work, rules);
        while (!offers.isEmpty()) {
            Offer best = offers.removeFirst();
            long minScore =
                    offers.stream()
                            .mapToLong(other -> other.survey().quartile())
                            .max()
                            .orElse(Long.MIN_VALUE);
            if (best.leader().equals(localNode.self())
                    ? new GroupEvictor(engine, work, rules, best.groups(), random)
                                    .evict(minScore, bytes)
                            > 0
                    : expect(
                            service.evict(
                                    best.leader(),
                                    rules.policy(),
                                    best.groups(),
                                    minScore,
                                    bytes))) {
                return true;
            }
        }
        return false;
    }

    private List<Offer> collectOffers(Engine engine, UnitOfWork work, Evictor.EvictionRules rules) {
        List<Offer> offers = new ArrayList<>();
        groupsByLeader()
                .forEach(
                        (leader, numbers) -> {
                            Survey survey =
                                    leader.equals(localNode.self())
                                            ? new GroupEvictor(engine, work, rules, numbers, random)
                                                    .survey()
                                            : service.survey(leader, rules.policy(), numbers);
                            if (survey != null) {
                                double tieBreaker =
                                        -random.nextExponential() / Math.max(survey.keys(), 1);
                                offers.add(new Offer(leader, numbers, survey, tieBreaker));
                            }
                        });
        offers.sort(BEST_FIRST);
        return offers;
    }

    /**
     * Returns the groups by leader, except those in which this node is behind: their excess may be
     * long gone.
     */
    private Map<ClusterMember, List<Integer>> groupsByLeader() {
        Map<ClusterMember, List<Integer>> byLeader = new HashMap<>();
        for (SlotGroup group : groups.all()) {
            boolean own = group.serving() != null;
            ClusterMember leader = own ? localNode.self() : topology.leaderOf(group.number());
            if (leader != null
                    && (own || (group.isReadable() && !awaited.containsKey(group.number())))) {
                byLeader.computeIfAbsent(leader, _ -> new ArrayList<>()).add(group.number());
            }
        }
        return byLeader;
    }

    private boolean expect(Map<Integer, Long> indexes) {
        if (!indexes.isEmpty()) {
            awaited.putAll(indexes);
            awaitedUntilNanos = System.nanoTime() + localNode.timeouts().request().toNanos();
        }
        return !indexes.isEmpty();
    }

    private boolean awaitsEvictions() {
        awaited.entrySet()
                .removeIf(
                        index -> {
                            SlotGroup group = groups.get(index.getKey());
                            return group == null
                                    || group.replica().appliedIndex() >= index.getValue();
                        });
        return !awaited.isEmpty() && System.nanoTime() - awaitedUntilNanos < 0;
    }
}
