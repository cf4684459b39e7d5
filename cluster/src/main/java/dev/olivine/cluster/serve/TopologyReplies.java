package dev.olivine.cluster.serve;

import static java.util.stream.Collectors.joining;

import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cluster as Redis's clients expect to be told of it. A group is what they call a shard. */
public final class TopologyReplies {
    private final Topology topology;

    public TopologyReplies(Topology topology) {
        this.topology = topology;
    }

    /** Returns INFO's section on replication. */
    public Map<String, Object> replicationInfo() {
        ClusterMember followed = followedBy(topology.self());
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("role", followed == null ? "master" : "slave");
        if (followed != null) {
            fields.put("master_host", followed.address().host());
            fields.put("master_port", followed.address().port());
            fields.put("master_link_status", topology.isUp(followed) ? "up" : "down");
        }
        fields.put("connected_slaves", followers().size());
        return fields;
    }

    void role(Call call) {
        Reply reply = call.reply();
        ClusterMember followed = followedBy(topology.self());
        reply.array(followed == null ? 3 : 5);
        if (followed != null) {
            reply.bulk("slave");
            reply.bulk(followed.address().host());
            reply.integer(followed.address().port());
            reply.bulk(topology.isUp(followed) ? "connected" : "connect");
            reply.integer(offsetOf(topology.self()));
            return;
        }
        List<ClusterMember> followers = followers();
        reply.bulk("master");
        reply.integer(offsetOf(topology.self()));
        reply.array(followers.size());
        for (ClusterMember node : followers) {
            reply.array(3);
            reply.bulk(node.address().host());
            reply.bulk(Integer.toString(node.address().port()));
            reply.bulk(Long.toString(offsetOf(node)));
        }
    }

    void slots(Call call) {
        forEachGroup(
                call.reply(),
                (plan, group) -> {
                    Reply reply = call.reply();
                    List<ClusterMember> all = topology.shownNodes(plan, group);
                    List<ClusterMember> nodes =
                            all.stream()
                                    .filter(
                                            node ->
                                                    node.equals(all.getFirst())
                                                            || topology.couldLead(node, group))
                                    .toList();
                    reply.array(2 + nodes.size());
                    reply.integer(plan.firstSlot(group));
                    reply.integer(plan.lastSlot(group));
                    for (ClusterMember node : nodes) {
                        reply.array(4);
                        reply.bulk(node.address().host());
                        reply.integer(node.address().port());
                        reply.bulk(node.id());
                        reply.map(0);
                    }
                });
    }

    void shards(Call call, boolean byTls) {
        forEachGroup(
                call.reply(),
                (plan, group) -> {
                    Reply reply = call.reply();
                    List<ClusterMember> nodes = topology.shownNodes(plan, group);
                    reply.map(3);
                    reply.bulk("slots");
                    reply.array(2);
                    reply.integer(plan.firstSlot(group));
                    reply.integer(plan.lastSlot(group));
                    reply.bulk("nodes");
                    reply.array(nodes.size());
                    for (ClusterMember node : nodes) {
                        NodeStatus status = topology.statusOf(node);
                        NodeStatus.ReplicaStatus replica =
                                status == null ? null : status.replicas().get(group);
                        reply.map(7);
                        reply.field("id", node.id());
                        reply.field(byTls ? "tls-port" : "port", node.address().port());
                        reply.field("ip", node.address().host());
                        reply.field("endpoint", node.address().host());
                        reply.field("role", node.equals(nodes.getFirst()) ? "master" : "replica");
                        reply.field(
                                "replication-offset",
                                replica == null ? 0 : Math.max(replica.index(), 0));
                        reply.field(
                                "health",
                                status == null
                                        ? "fail"
                                        : status.isCurrentIn(group) ? "online" : "loading");
                    }
                    reply.field("id", ClusterMember.idOf(plan.cluster() + " " + group));
                });
    }

    void nodes(Call call) {
        Map<ClusterMember, List<Integer>> led = groupsByLeader();
        ClusterPlan plan = topology.plan();
        StringBuilder text = new StringBuilder();
        for (ClusterMember node : members()) {
            ClusterMember followed = led.containsKey(node) ? null : followedBy(node);
            boolean up = topology.isUp(node);
            text.append(node.id() + " " + node.address().host() + ":" + node.address().port())
                    .append("@" + (node.address().port() + ClusterSettings.RAFT_PORT_OFFSET) + " ")
                    .append(node.equals(topology.self()) ? "myself," : "")
                    .append(followed == null ? "master" : "slave")
                    // Told so, Lettuce sends what it has queued for a dead node to the new leader.
                    .append(up ? " " : led.containsKey(node) ? ",fail " : ",fail,noaddr ")
                    .append(followed == null ? "-" : followed.id())
                    .append(" 0 0 " + epochOf(led.getOrDefault(node, List.of())))
                    .append(up ? " connected" : " disconnected");
            if (plan != null) {
                led.getOrDefault(node, List.of())
                        .forEach(
                                group ->
                                        text.append(
                                                " "
                                                        + plan.firstSlot(group)
                                                        + "-"
                                                        + plan.lastSlot(group)));
            }
            text.append('\n');
        }
        call.reply().verbatim(text.toString());
    }

    void info(Call call) {
        ClusterPlan plan = topology.plan();
        Map<ClusterMember, List<Integer>> led = groupsByLeader();
        List<Integer> groups =
                plan == null ? List.of() : IntStream.range(0, plan.groups()).boxed().toList();
        int assigned = plan == null ? 0 : Slots.COUNT;
        int served = 0;
        int misplaced = 0;
        for (int group : groups) {
            ClusterMember leader = topology.leaderOf(group);
            if (plan != null && leader != null) {
                served += plan.lastSlot(group) - plan.firstSlot(group) + 1;
                misplaced += leader.equals(plan.assignedNodes(group).getFirst()) ? 0 : 1;
            }
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("state", served == Slots.COUNT ? "ok" : "fail");
        fields.put("slots_assigned", assigned);
        fields.put("slots_ok", served);
        fields.put("slots_pfail", 0);
        fields.put("slots_fail", assigned - served);
        fields.put("nodes_fail", members().stream().filter(node -> !topology.isUp(node)).count());
        fields.put("known_nodes", members().size());
        fields.put("size", led.size());
        fields.put("current_epoch", epochOf(groups));
        fields.put("my_epoch", epochOf(led.getOrDefault(topology.self(), List.of())));
        fields.put("groups", groups.size());
        fields.put(
                "groups_moving",
                plan == null
                        ? 0
                        : plan.assignments().keySet().stream()
                                .filter(
                                        group ->
                                                topology.isMoving(plan, group)
                                                        || topology.hasLaggingReplica(plan, group)
                                                        || !plan.includes(topology.self()))
                                .count());
        fields.put("leaders_misplaced", misplaced);
        call.reply()
                .verbatim(
                        fields.entrySet().stream()
                                .map(
                                        field ->
                                                "cluster_"
                                                        + field.getKey()
                                                        + ":"
                                                        + field.getValue()
                                                        + "\r\n")
                                .collect(joining()));
    }

    private void forEachGroup(Reply reply, ObjIntConsumer<ClusterPlan> writer) {
        ClusterPlan plan = topology.plan();
        reply.array(plan == null ? 0 : plan.groups());
        for (int group = 0; plan != null && group < plan.groups(); group++) {
            writer.accept(plan, group);
        }
    }

    /**
     * Returns the plan's members, this node even before it has joined, and any replaced node that
     * still leads.
     */
    private List<ClusterMember> members() {
        ClusterPlan plan = topology.plan();
        return Stream.of(
                        plan == null ? List.<ClusterMember>of() : plan.members(),
                        List.of(topology.self()),
                        groupsByLeader().keySet())
                .flatMap(Collection::stream)
                .distinct()
                .toList();
    }

    private Map<ClusterMember, List<Integer>> groupsByLeader() {
        ClusterPlan plan = topology.plan();
        return plan == null
                ? Map.of()
                : IntStream.range(0, plan.groups())
                        .boxed()
                        .collect(
                                Collectors.groupingBy(
                                        group -> topology.shownNodes(plan, group).getFirst()));
    }

    /** Returns the leader of a node's first group, or null if the node leads any group itself. */
    private @Nullable ClusterMember followedBy(ClusterMember node) {
        ClusterPlan plan = topology.plan();
        if (plan == null || groupsByLeader().containsKey(node)) {
            return null;
        }
        return plan.groupsOf(node).stream()
                .filter(group -> group != ClusterPlan.REGISTRY)
                .findFirst()
                .map(group -> topology.shownNodes(plan, group).getFirst())
                .orElse(null);
    }

    /** Returns the nodes that are up and follow any group that this one leads. */
    private List<ClusterMember> followers() {
        ClusterPlan plan = topology.plan();
        return plan == null
                ? List.of()
                : groupsByLeader().getOrDefault(topology.self(), List.of()).stream()
                        .flatMap(group -> topology.shownNodes(plan, group).stream().skip(1))
                        .distinct()
                        .filter(topology::isUp)
                        .toList();
    }

    private long offsetOf(ClusterMember node) {
        NodeStatus status = topology.statusOf(node);
        return status == null
                ? 0
                : status.replicas().values().stream()
                        .mapToLong(replica -> replica.index() + 1)
                        .sum();
    }

    /** Returns the highest term among some groups' leaders. */
    private long epochOf(List<Integer> groups) {
        return groups.stream()
                .flatMap(group -> Stream.ofNullable(topology.leaderReportOf(group)))
                .mapToLong(leaderReport -> leaderReport.replicaStatus().term())
                .max()
                .orElse(0);
    }
}
