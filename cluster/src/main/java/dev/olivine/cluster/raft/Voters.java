package dev.olivine.cluster.raft;

import dev.olivine.cluster.plan.ClusterMember;

import java.util.List;
import java.util.Set;

/**
 * A group's voters, as of an entry of its log.
 *
 * @param members empty while a change is under way
 */
public record Voters(long index, List<ClusterMember> members) {
    public boolean are(List<ClusterMember> wanted) {
        return Set.copyOf(members).equals(Set.copyOf(wanted));
    }
}
