package dev.olivine.cluster.plan;

import static dev.olivine.server.config.ClusterSettings.COPIES;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes plans in which the nodes keep, and lead, about as many groups as each other. */
public final class Planner {
    private final ClusterPlan before;
    private final List<ClusterMember> members;
    private final SortedMap<Integer, List<String>> assignments = new TreeMap<>();
    private final Set<String> retired;

    private Planner(ClusterPlan before) {
        this.before = before;
        this.members = new ArrayList<>(before.members());
        this.retired = new TreeSet<>(before.retired());
        before.assignments().forEach((group, ids) -> assignments.put(group, new ArrayList<>(ids)));
    }

    /** Returns version 1 of a plan. The founders must be in the order of their addresses. */
    public static ClusterPlan found(String cluster, List<ClusterMember> founders, int groups) {
        SortedMap<Integer, List<String>> assignments = new TreeMap<>();
        IntStream.concat(IntStream.range(0, groups), IntStream.of(ClusterPlan.REGISTRY))
                .forEach(
                        group ->
                                assignments.put(
                                        group,
                                        initialNodes(founders, groups, group).stream()
                                                .map(ClusterMember::id)
                                                .toList()));
        String list = ClusterPlan.digest(founders.stream().map(ClusterMember::address).toList());
        return new ClusterPlan(
                cluster, 1, founders, assignments, founders, Set.of(), Set.of(list), List.of());
    }

    /**
     * Returns the nodes that a group began on. Stored logs depend on this, so it must never change.
     */
    public static List<ClusterMember> initialNodes(
            List<ClusterMember> founders, int groups, int group) {
        int nodes = founders.size();
        // Few groups are set apart, so that no node is left without one while another has two.
        int first =
                group == ClusterPlan.REGISTRY ? 0 : groups < nodes ? group * nodes / groups : group;
        return IntStream.range(first, first + COPIES)
                .mapToObj(index -> founders.get(index % nodes))
                .toList();
    }

    /** Returns the next version, in which a new node takes a fair share of the others' replicas. */
    public static ClusterPlan add(ClusterPlan plan, ClusterMember newNode) {
        Planner next = new Planner(plan);
        next.members.add(newNode);
        next.giveShareTo(newNode.id());
        next.spreadLeaders();
        return next.finish();
    }

    /** Returns the next version, in which a new node has exactly the groups of an old one. */
    public static ClusterPlan replace(ClusterPlan plan, ClusterMember old, ClusterMember newNode) {
        Planner next = new Planner(plan);
        next.members.set(next.members.indexOf(old), newNode);
        next.retired.add(old.id());
        next.assignments
                .values()
                .forEach(ids -> Collections.replaceAll(ids, old.id(), newNode.id()));
        return next.finish();
    }

    private void giveShareTo(String newNode) {
        for (int share = COPIES * before.groups() / members.size(); share > 0; share--) {
            List<List<String>> without = groups().filter(ids -> !ids.contains(newNode)).toList();
            String giver =
                    without.stream()
                            .flatMap(List::stream)
                            .max(
                                    Comparator.comparingLong(this::replicaCount)
                                            .thenComparingLong(this::leads))
                            .orElseThrow();
            // The new node takes over leaders' replicas until it leads its share, and then
            // followers'.
            boolean wantsLead = leads(newNode) < before.groups() / members.size();
            List<String> group =
                    without.stream()
                            .filter(ids -> ids.contains(giver))
                            .max(
                                    Comparator.comparing(
                                            ids -> ids.getFirst().equals(giver) == wantsLead))
                            .orElseThrow();
            Collections.replaceAll(group, giver, newNode);
        }
    }

    /**
     * Evens out the leaders. It ends because each change lowers the sum of the squares of the
     * nodes' counts.
     */
    private void spreadLeaders() {
        for (boolean changed = true; changed; ) {
            changed =
                    members.stream()
                            .anyMatch(
                                    node ->
                                            passLeadOn(
                                                    node.id(),
                                                    leads(node.id()) - 2,
                                                    new HashSet<>()));
        }
    }

    /**
     * Moves one leadership away from a node, along any chain of groups that ends at a node which
     * leads at most {@code few}.
     */
    private boolean passLeadOn(String giver, long few, Set<String> tried) {
        tried.add(giver);
        for (List<String> ids : groups().filter(led -> led.getFirst().equals(giver)).toList()) {
            for (int position = 1; position < ids.size(); position++) {
                String taker = ids.get(position);
                if (!tried.contains(taker)
                        && (leads(taker) <= few || passLeadOn(taker, few, tried))) {
                    Collections.swap(ids, 0, position);
                    return true;
                }
            }
        }
        return false;
    }

    private long replicaCount(String id) {
        return groups().filter(ids -> ids.contains(id)).count();
    }

    private long leads(String id) {
        return groups().filter(ids -> ids.getFirst().equals(id)).count();
    }

    private Stream<List<String>> groups() {
        return assignments.headMap(ClusterPlan.REGISTRY).values().stream();
    }

    private ClusterPlan finish() {
        members.sort(Comparator.comparing(ClusterMember::address));
        Set<String> lists = new TreeSet<>(before.lists());
        lists.add(ClusterPlan.digest(members.stream().map(ClusterMember::address).toList()));
        return new ClusterPlan(
                before.cluster(),
                before.version() + 1,
                members,
                assignments,
                before.founders(),
                retired,
                lists,
                before.libraries());
    }
}
