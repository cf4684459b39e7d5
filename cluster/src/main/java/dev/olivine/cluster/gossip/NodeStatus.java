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
 * @param cluster the cluster's id in its plan, or empty if it has none
 * @param version the version of its plan, or 0
 * @param foundingSettings the settings that it would found a cluster with, as text
 * @param replicas the state of its copy of each group, by the group's number
 * @param lowOnMemory whether its heap has no room for more data
 * @param leaving whether it is shutting down
 */
public record NodeStatus(
        ClusterMember node,
        String cluster,
        long version,
        String foundingSettings,
        Map<Integer, ReplicaStatus> replicas,
        boolean lowOnMemory,
        boolean leaving) {
    /** A node's role in a group that it stores. */
    public enum Role {
        LEADS,
        FOLLOWS,
        CATCHES_UP
    }

    /**
     * The state of a node's copy of one group.
     *
     * @param index the index of the last entry that it has applied
     * @param last the last entry of its log
     * @param voters the group's voters. It is empty on a follower, and while they change.
     */
    public record ReplicaStatus(
            Role role, long term, long index, TermIndex last, List<ClusterMember> voters) {}

    /** Returns the node's state in a group if it leads that group, and otherwise null. */
    public @Nullable ReplicaStatus leading(int group) {
        ReplicaStatus replicaStatus = replicas.get(group);
        return replicaStatus != null && replicaStatus.role() == Role.LEADS ? replicaStatus : null;
    }

    /** Returns whether it has a group's data, as of a moment ago. */
    public boolean isCurrentIn(int group) {
        ReplicaStatus replicaStatus = replicas.get(group);
        return replicaStatus != null && replicaStatus.role() != Role.CATCHES_UP;
    }

    /** Returns the form that is sent. Other versions read its keys, so those never change. */
    @SuppressWarnings("EnumOrdinal")
    PropertyText toFields() {
        PropertyText fields =
                new PropertyText()
                        .putMembers("node", List.of(node))
                        .put("cluster", cluster)
                        .put("version", version)
                        .put("terms", foundingSettings)
                        .put("crowded", lowOnMemory)
                        .put("leaving", leaving)
                        .put("seats", replicas.keySet());
        replicas.forEach(
                (group, replica) ->
                        fields.put(
                                        "seat-" + group,
                                        List.of(
                                                replica.role().ordinal(),
                                                replica.term(),
                                                replica.index()))
                                .put(
                                        "last-" + group,
                                        List.of(
                                                replica.last().getTerm(),
                                                replica.last().getIndex()))
                                .putMembers("voters-" + group, replica.voters()));
        return fields;
    }

    static NodeStatus of(PropertyText fields) throws IOException {
        Map<Integer, ReplicaStatus> replicas = new TreeMap<>();
        for (long group : fields.numbers("seats")) {
            List<Long> replica = fields.numbers("seat-" + group);
            // An older version does not send its last entry. Its term and applied index come
            // closest.
            List<Long> last =
                    fields.has("last-" + group)
                            ? fields.numbers("last-" + group)
                            : replica.subList(1, 3);
            replicas.put(
                    (int) group,
                    new ReplicaStatus(
                            Role.values()[replica.get(0).intValue()],
                            replica.get(1),
                            replica.get(2),
                            TermIndex.valueOf(last.get(0), last.get(1)),
                            fields.members("voters-" + group)));
        }
        return new NodeStatus(
                fields.member("node"),
                fields.word("cluster"),
                fields.number("version"),
                fields.word("terms"),
                replicas,
                Boolean.parseBoolean(fields.word("crowded")),
                Boolean.parseBoolean(fields.word("leaving")));
    }
}
