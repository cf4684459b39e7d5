package dev.olivine.cluster.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.cluster.gossip.NodeStatus;
import dev.olivine.cluster.gossip.NodeStatus.ReplicaStatus;
import dev.olivine.cluster.gossip.NodeStatus.Role;
import dev.olivine.cluster.gossip.Topology;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.node.SampleCluster;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.cluster.raft.ClusterTimeouts;

import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

@Timeout(60)
class RedirectsTest {
    @TempDir private Path directory;
    private Topology topology;

    @Test
    void aSlotIsRedirectedToItsGroupsLeader() throws Exception {
        Redirects redirects = redirectsWith(Duration.ofHours(1));
        report(2, Role.LEADS, 4, 10);
        assertThat(redirects.awaitLeader(5460)).isEqualTo("MOVED 5460 127.0.0.1:7002");
        assertThat(redirects.notDone(Slots.NONE)).startsWith("TRYAGAIN");
    }

    @Test
    void aNodeThatHasStoppedServingDoesNotRedirectToItself() throws Exception {
        Redirects redirects = redirectsWith(Duration.ofMillis(1));
        report(0, Role.LEADS, 4, 10);
        assertThat(redirects.awaitLeader(0)).startsWith("CLUSTERDOWN");
    }

    private Redirects redirectsWith(Duration electionTimeout) throws Exception {
        var timeouts = new ClusterTimeouts(electionTimeout);
        topology = new Topology(SampleCluster.planOfFirstNode(directory), timeouts);
        return new Redirects(topology, new SlotGroups(), timeouts);
    }

    private void report(int node, Role role, long term, long lastIndex) {
        ClusterMember member = SampleCluster.NODES.get(node);
        var replica =
                new ReplicaStatus(role, term, 0, TermIndex.valueOf(term, lastIndex), List.of());
        var status = new NodeStatus(member, "sample", 1, "", Map.of(0, replica), false, false);
        topology.report(member.address(), status);
    }
}
