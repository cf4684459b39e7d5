package dev.olivine.cluster.plan;

import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** A plan as it is stored, logged and sent. */
public final class PlanText {
    private PlanText() {}

    public static byte[] write(ClusterPlan plan) {
        PropertyText fields =
                new PropertyText()
                        .put("cluster", plan.cluster())
                        .put("version", plan.version())
                        .put("groups", plan.groups())
                        .putMembers("members", plan.members())
                        .putMembers("founders", plan.founders())
                        .put("retired", plan.retired())
                        .put("lists", plan.lists())
                        .put(
                                "libraries",
                                plan.libraries().stream()
                                        .map(
                                                source ->
                                                        Base64.getEncoder()
                                                                .encodeToString(source.toArray()))
                                        .toList());
        plan.assignments().forEach((group, ids) -> fields.put(ClusterPlan.nameOf(group), ids));
        return fields.toBytes();
    }

    public static ClusterPlan read(byte[] text) throws IOException {
        PropertyText fields = new PropertyText(text);
        List<ClusterMember> members = fields.members("members");
        SortedMap<Integer, List<String>> assignments = new TreeMap<>();
        assignments.put(
                ClusterPlan.REGISTRY, fields.words(ClusterPlan.nameOf(ClusterPlan.REGISTRY)));
        for (int group = 0;
                group < Math.clamp(fields.number("groups"), 1, ClusterPlan.REGISTRY);
                group++) {
            assignments.put(group, fields.words(ClusterPlan.nameOf(group)));
        }
        List<String> ids = members.stream().map(ClusterMember::id).toList();
        if (!assignments.values().stream().allMatch(ids::containsAll)) {
            throw new IOException("it assigns a group to a node that is no member");
        }
        return new ClusterPlan(
                fields.word("cluster"),
                fields.number("version"),
                members,
                assignments,
                fields.members("founders"),
                new TreeSet<>(fields.words("retired")),
                new TreeSet<>(fields.words("lists")),
                libraries(fields));
    }

    private static List<Bytes> libraries(PropertyText fields) throws IOException {
        try {
            return fields.words("libraries").stream()
                    .map(Base64.getDecoder()::decode)
                    .map(Bytes::of)
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new IOException("a library in it is damaged", e);
        }
    }
}
