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
    private final SortedMap<Integer, List<String>> seats = new TreeMap<>();
    private final Set<String> retired;

    private Planner(ClusterPlan before) {
        this.before = before;
        this.members = new ArrayList<>(before.members());
        this.retired = new TreeSet<>(before.retired());
        before.seats().forEach((group, ids) -> seats.put(group, new ArrayList<>(ids)));
    }

    /** Takes the founders in the order of their addresses. */
    public static ClusterPlan found(String cluster, List<ClusterMember> founders, int groups) {
        SortedMap<Integer, List<String>> seats = new TreeMap<>();
        IntStream.concat(IntStream.range(0, groups), IntStream.of(ClusterPlan.REGISTRY))
                .forEach(
                        group ->
                                seats.put(
                                        group,
                                        firstKeepers(founders, groups, group).stream()
                                                .map(ClusterMember::id)
                                                .toList()));
        String list = ClusterPlan.digest(founders.stream().map(ClusterMember::address).toList());
        return new ClusterPlan(
                cluster, 1, founders, seats, founders, Set.of(), Set.of(list), List.of());
    }

    /** The nodes that a group began on. Stored logs depend on this, so it must never change. */
    public static List<ClusterMember> firstKeepers(
            List<ClusterMember> founders, int groups, int group) {
        int nodes = founders.size();
        // Few groups are set apart, so that no node is left without one while another has two.
        int first =
                group == ClusterPlan.REGISTRY ? 0 : groups < nodes ? group * nodes / groups : group;
        return IntStream.range(first, first + COPIES)
                .mapToObj(index -> founders.get(index % nodes))
                .toList();
    }

    /** The next version, in which a new node has a fair share of the others' seats. */
    public static ClusterPlan add(ClusterPlan plan, ClusterMember joiner) {
        Planner next = new Planner(plan);
        next.members.add(joiner);
        next.giveShareTo(joiner.id());
        next.spreadLeaders();
        return next.finish();
    }

    /** The next version, in which a new node has exactly the seats of an old one. */
    public static ClusterPlan replace(ClusterPlan plan, ClusterMember old, ClusterMember joiner) {
        Planner next = new Planner(plan);
        next.members.set(next.members.indexOf(old), joiner);
        next.retired.add(old.id());
        next.seats.values().forEach(ids -> Collections.replaceAll(ids, old.id(), joiner.id()));
        return next.finish();
    }

    private void giveShareTo(String joiner) {
        for (int share = COPIES * before.groups() / members.size(); share > 0; share--) {
            List<List<String>> without = groups().filter(ids -> !ids.contains(joiner)).toList();
            String giver =
                    without.stream()
                            .flatMap(List::stream)
                            .max(
                                    Comparator.comparingLong(this::keeps)
                                            .thenComparingLong(this::leads))
                            .orElseThrow();
            // A seat that leads comes first while the joiner lacks its share of those, then last.
            boolean wantsLead = leads(joiner) < before.groups() / members.size();
            List<String> group =
                    without.stream()
                            .filter(ids -> ids.contains(giver))
                            .max(
                                    Comparator.comparing(
                                            ids -> ids.getFirst().equals(giver) == wantsLead))
                            .orElseThrow();
            Collections.replaceAll(group, giver, joiner);
        }
    }

    /** Each change lowers the sum of the squares of the nodes' leads, so this ends. */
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

    /** Has a node give up a lead, along any chain of groups that ends at one with few enough. */
    private boolean passLeadOn(String giver, long few, Set<String> tried) {
        tried.add(giver);
        for (List<String> ids : groups().filter(led -> led.getFirst().equals(giver)).toList()) {
            for (int seat = 1; seat < ids.size(); seat++) {
                String taker = ids.get(seat);
                if (!tried.contains(taker)
                        && (leads(taker) <= few || passLeadOn(taker, few, tried))) {
                    Collections.swap(ids, 0, seat);
                    return true;
                }
            }
        }
        return false;
    }

    private long keeps(String id) {
        return groups().filter(ids -> ids.contains(id)).count();
    }

    private long leads(String id) {
        return groups().filter(ids -> ids.getFirst().equals(id)).count();
    }

    private Stream<List<String>> groups() {
        return seats.headMap(ClusterPlan.REGISTRY).values().stream();
    }

    private ClusterPlan finish() {
        members.sort(Comparator.comparing(ClusterMember::address));
        Set<String> lists = new TreeSet<>(before.lists());
        lists.add(ClusterPlan.digest(members.stream().map(ClusterMember::address).toList()));
        return new ClusterPlan(
                before.cluster(),
                before.version() + 1,
                members,
                seats,
                before.founders(),
                retired,
                lists,
                before.libraries());
    }
}
