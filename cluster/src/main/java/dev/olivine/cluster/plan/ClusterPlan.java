package dev.olivine.cluster.plan;

import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.value.Endpoint;
import dev.olivine.storage.Bytes;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;

/**
 * All that the nodes of a cluster agree on, other than the data. Version 1 is made when the first
 * nodes meet, and each later one is committed by the {@link #REGISTRY}.
 *
 * <p>A node is assigned its groups when it joins, and from then on only loses some. So no node ever
 * rejoins a group whose votes it has deleted.
 *
 * @param members the nodes, in the order of their addresses
 * @param assignments for each group, the ids of the nodes that should store it. The first should
 *     lead.
 * @param founders version 1's members
 * @param retired the ids of nodes that were replaced
 * @param lists a {@link #digest} of the addresses in each version so far, and of each list that a
 *     node joined with
 * @param libraries the sources of the function libraries
 */
public record ClusterPlan(
        String cluster,
        long version,
        List<ClusterMember> members,
        SortedMap<Integer, List<String>> assignments,
        List<ClusterMember> founders,
        Set<String> retired,
        Set<String> lists,
        List<Bytes> libraries) {
    /** The number of the group that holds the plan itself, and no slot. */
    public static final int REGISTRY = ClusterSettings.MAX_GROUPS;

    public static String digest(Collection<Endpoint> addresses) {
        return ClusterMember.idOf(ClusterSettings.text(addresses.stream().sorted().toList()));
    }

    /** Returns what log lines and directories call a group. */
    public static String nameOf(int group) {
        return group == REGISTRY ? "registry" : "group-" + group;
    }

    /** Returns how many groups share the slots. */
    public int groups() {
        return assignments.size() - 1;
    }

    public int groupOf(int slot) {
        return ((slot + 1) * groups() - 1) / Slots.COUNT;
    }

    public int firstSlot(int group) {
        return group * Slots.COUNT / groups();
    }

    public int lastSlot(int group) {
        return firstSlot(group + 1) - 1;
    }

    public List<Endpoint> addresses() {
        return members.stream().map(ClusterMember::address).toList();
    }

    public Optional<ClusterMember> member(String id) {
        return members.stream().filter(member -> member.id().equals(id)).findAny();
    }

    public Optional<ClusterMember> memberAt(Endpoint address) {
        return members.stream().filter(member -> member.address().equals(address)).findAny();
    }

    /** Returns the nodes that should keep a group. The first should lead it. */
    public List<ClusterMember> assignedNodes(int group) {
        return Objects.requireNonNull(assignments.get(group)).stream()
                .map(id -> member(id).orElseThrow())
                .toList();
    }

    public boolean includes(ClusterMember node) {
        return members.contains(node);
    }

    public List<Integer> groupsOf(ClusterMember node) {
        return assignments.keySet().stream()
                .filter(group -> assignedNodes(group).contains(node))
                .toList();
    }

    /** Returns this plan, changed so that one more list of addresses counts as this cluster's. */
    public ClusterPlan knownAs(List<Endpoint> list) {
        Set<String> more = new TreeSet<>(lists);
        more.add(digest(list));
        return new ClusterPlan(
                cluster, version, members, assignments, founders, retired, more, libraries);
    }

    /** Returns the next version, with other libraries. */
    public ClusterPlan withLibraries(List<Bytes> next) {
        return new ClusterPlan(
                cluster, version + 1, members, assignments, founders, retired, lists, next);
    }
}
