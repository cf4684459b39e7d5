package dev.olivine.cluster.serve;

import dev.olivine.cluster.bus.BusFrame;
import dev.olivine.cluster.bus.CallType;
import dev.olivine.cluster.group.LeaderTerm;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.PropertyText;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.server.config.value.EvictionPolicy;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Evictor;
import dev.olivine.server.engine.GroupEvictor;
import dev.olivine.server.engine.GroupEvictor.Survey;
import dev.olivine.server.engine.UnitOfWork;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** Both ends of the calls by which a node has a leader rank and evict the keys of its groups. */
final class EvictionService {
    private final SlotGroups groups;
    private final RaftReplica.LocalNode localNode;
    private final Engine engine;
    private final RandomGenerator random;

    EvictionService(
            SlotGroups groups,
            RaftReplica.LocalNode localNode,
            Engine engine,
            RandomGenerator random) {
        this.groups = groups;
        this.localNode = localNode;
        this.engine = engine;
        this.random = random;
    }

    /** Returns null if the leader has no key to give, has another policy or does not answer. */
    @Nullable Survey survey(ClusterMember leader, EvictionPolicy policy, List<Integer> numbers) {
        try {
            PropertyText answer = call(leader, request(policy, numbers));
            return answer.has("best")
                    ? new Survey(
                            answer.number("best"), answer.number("quartile"), answer.number("keys"))
                    : null;
        } catch (IOException unreachable) {
            return null;
        }
    }

    /**
     * Has a leader do {@link GroupEvictor#evict}. Returns, by group, the log index by which the
     * keys are gone. That is empty if none went.
     */
    Map<Integer, Long> evict(
            ClusterMember leader,
            EvictionPolicy policy,
            List<Integer> numbers,
            long minScore,
            long bytes) {
        Map<Integer, Long> indexes = new HashMap<>();
        try {
            PropertyText answer =
                    call(
                            leader,
                            request(policy, numbers)
                                    .put("min-score", minScore)
                                    .put("bytes", bytes));
            for (int number : numbers) {
                if (answer.has("index-" + number)) {
                    indexes.put(number, answer.number("index-" + number));
                }
            }
        } catch (IOException unreachable) {
            // The caller goes on to the next leader.
        }
        return indexes;
    }

    /**
     * Answers a call. It does not wait for this node's own eviction, which may be waiting for the
     * caller.
     */
    byte[] answer(byte[] body) throws IOException {
        PropertyText request = new PropertyText(body);
        PropertyText answer = new PropertyText();
        Evictor.EvictionRules rules = engine.evictor().rules();
        if (!rules.policy().name().equals(request.word("policy"))) {
            return answer.toBytes();
        }
        List<Integer> numbers = request.numbers("groups").stream().map(Long::intValue).toList();
        GroupEvictor evictor =
                new GroupEvictor(engine, new UnitOfWork(engine), rules, numbers, random);
        if (!request.has("bytes")) {
            Survey survey = evictor.survey();
            if (survey != null) {
                answer.put("best", survey.best())
                        .put("quartile", survey.quartile())
                        .put("keys", survey.keys());
            }
        } else if (evictor.evict(request.number("min-score"), request.number("bytes")) > 0) {
            numbers.forEach(number -> commit(number, answer));
        }
        return answer.toBytes();
    }

    private void commit(int number, PropertyText answer) {
        SlotGroup group = groups.get(number);
        LeaderTerm leaderTerm = group == null ? null : group.serving();
        if (group != null && leaderTerm != null) {
            var _ = groups.await(leaderTerm.barrier());
            answer.put("index-" + number, group.replica().commitIndex());
        }
    }

    private static PropertyText request(EvictionPolicy policy, List<Integer> numbers) {
        return new PropertyText().put("policy", policy.name()).put("groups", numbers);
    }

    private PropertyText call(ClusterMember leader, PropertyText request) throws IOException {
        BusFrame frame = new BusFrame(CallType.EVICT, request.toBytes());
        return new PropertyText(
                localNode.bus().call(leader.address(), frame, localNode.timeouts().silence()));
    }
}
