package dev.olivine.cluster.gossip;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.gossip.NodeStatus.ReplicaStatus;
import dev.olivine.cluster.gossip.NodeStatus.Role;
import dev.olivine.cluster.node.SampleCluster;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.PropertyText;
import dev.olivine.cluster.raft.ClusterTimeouts;

import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

class TopologyTest {
    private Topology topology;

    @BeforeEach
    void create(@TempDir Path directory) throws Exception {
        topology =
                new Topology(
                        SampleCluster.planOfFirstNode(directory),
                        new ClusterTimeouts(Duration.ofHours(1)));
    }

    @Test
    void aLeaderNoLongerCountsOnceAnyNodeKnowsALaterTerm() {
        NodeStatus old = report(1, Role.LEADS, 4, 10);
        assertThat(topology.leaderOf(0)).isEqualTo(old.node());
        report(0, Role.FOLLOWS, 5, 10);
        assertThat(topology.leaderOf(0)).isNull();
        NodeStatus elected = report(2, Role.LEADS, 5, 11);
        assertThat(topology.leaderOf(0)).isEqualTo(elected.node());
        assertThat(topology.shownNodes(SampleCluster.PLAN, 0))
                .startsWith(elected.node())
                .hasSize(3);
    }

    @Test
    void withoutALeaderTheLastEntryIsKnownOnlyOnceEveryVoterAnswers() {
        report(0, Role.CATCHES_UP, 4, 3);
        report(1, Role.CATCHES_UP, 4, 20);
        assertThat(topology.lastEntryOf(0, SampleCluster.NODES)).isNull();
        report(2, Role.CATCHES_UP, 5, 12);
        assertThat(topology.lastEntryOf(0, SampleCluster.NODES))
                .isEqualTo(TermIndex.valueOf(5, 12));
    }

    @Test
    void aFollowerThatCatchesUpCountsAsLagging() {
        report(0, Role.LEADS, 4, 10);
        report(1, Role.CATCHES_UP, 4, 2);
        assertThat(topology.hasLaggingReplica(SampleCluster.PLAN, 0)).isTrue();
        report(1, Role.FOLLOWS, 4, 10);
        assertThat(topology.hasLaggingReplica(SampleCluster.PLAN, 0)).isFalse();
    }

    @Test
    void anEmptiedNodeIsNotTakenForTheOneThatHadItsAddress() {
        ClusterMember old = SampleCluster.NODES.get(1);
        var emptied = new ClusterMember("new", old.address());
        topology.report(old.address(), new NodeStatus(emptied, "", 0, "", Map.of(), false, false));
        assertThat(topology.isUp(old)).isFalse();
        assertThat(topology.isUp(emptied)).isTrue();
    }

    @Test
    void aStatusIsSentUnderTheKeysThatOlderVersionsRead() throws IOException {
        NodeStatus status = report(1, Role.FOLLOWS, 4, 10);
        byte[] sent = status.toFields().toBytes();
        assertThat(new String(sent, UTF_8))
                .contains("seats = 0", "seat-0 = 1 4 0", "crowded = false", "terms =");
        assertThat(NodeStatus.of(new PropertyText(sent))).isEqualTo(status);
    }

    private NodeStatus report(int node, Role role, long term, long lastIndex) {
        ClusterMember member = SampleCluster.NODES.get(node);
        var replica =
                new ReplicaStatus(role, term, 0, TermIndex.valueOf(term, lastIndex), List.of());
        var status = new NodeStatus(member, "sample", 1, "", Map.of(0, replica), false, false);
        topology.report(member.address(), status);
        return status;
    }
}
