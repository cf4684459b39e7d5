package dev.olivine.cluster.gossip;

import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.PropertyText;

import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a node says of itself.
 *
 * @param cluster the id in its plan, or empty if it has none
 * @param version of its plan, or 0
 * @param terms what it would found a cluster with, in words
 * @param crowded whether its heap has no room for more data
 * @param leaving whether it is shutting down
 */
public record NodeStatus(
        ClusterMember node,
        String cluster,
        long version,
        String terms,
        Map<Integer, Holding> seats,
        boolean crowded,
        boolean leaving) {
    /** How a node stands to a group in which it has a seat. */
    public enum Standing {
        LEADS,
        FOLLOWS,
        CATCHES_UP
    }

    /**
     * One of its seats.
     *
     * @param index of the last entry that it has applied
     * @param last the last entry of its log
     * @param voters from a leader, unless they are being changed
     */
    public record Holding(
            Standing standing, long term, long index, TermIndex last, List<ClusterMember> voters) {}

    /** Null unless it leads that group. */
    public @Nullable Holding leading(int group) {
        Holding holding = seats.get(group);
        return holding != null && holding.standing() == Standing.LEADS ? holding : null;
    }

    /** Whether it has a group's data, as of a moment ago. */
    public boolean isCurrentIn(int group) {
        Holding holding = seats.get(group);
        return holding != null && holding.standing() != Standing.CATCHES_UP;
    }

    @SuppressWarnings("EnumOrdinal")
    PropertyText toFields() {
        PropertyText fields =
                new PropertyText()
                        .putMembers("node", List.of(node))
                        .put("cluster", cluster)
                        .put("version", version)
                        .put("terms", terms)
                        .put("crowded", crowded)
                        .put("leaving", leaving)
                        .put("seats", seats.keySet());
        seats.forEach(
                (group, seat) ->
                        fields.put(
                                        "seat-" + group,
                                        List.of(
                                                seat.standing().ordinal(),
                                                seat.term(),
                                                seat.index()))
                                .put(
                                        "last-" + group,
                                        List.of(seat.last().getTerm(), seat.last().getIndex()))
                                .putMembers("voters-" + group, seat.voters()));
        return fields;
    }

    static NodeStatus of(PropertyText fields) throws IOException {
        Map<Integer, Holding> seats = new TreeMap<>();
        for (long group : fields.numbers("seats")) {
            List<Long> seat = fields.numbers("seat-" + group);
            // During an upgrade some nodes do not say. Their term and applied index come closest.
            List<Long> last =
                    fields.has("last-" + group)
                            ? fields.numbers("last-" + group)
                            : seat.subList(1, 3);
            seats.put(
                    (int) group,
                    new Holding(
                            Standing.values()[seat.get(0).intValue()],
                            seat.get(1),
                            seat.get(2),
                            TermIndex.valueOf(last.get(0), last.get(1)),
                            fields.members("voters-" + group)));
        }
        return new NodeStatus(
                fields.member("node"),
                fields.word("cluster"),
                fields.number("version"),
                fields.word("terms"),
                seats,
                Boolean.parseBoolean(fields.word("crowded")),
                Boolean.parseBoolean(fields.word("leaving")));
    }
}
