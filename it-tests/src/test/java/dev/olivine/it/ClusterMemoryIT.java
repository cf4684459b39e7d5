package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

/** A start on groups whose snapshots need more memory together than the groups hold. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class ClusterMemoryIT {
    private static final int PEAK_ELEMENTS = 960;
    private static final String ELEMENT = "x".repeat(100_000);

    /** The second heap loads 130 MB: one group's peak of 92 MB, but not beside half of another. */
    @Test
    void aClusterStartsIfWhatItHoldsFitsHoweverLargeItsGroupsOnceWere(Sandbox sandbox) {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        nodes.forEach(node -> node.javaOptions("-Xmx768m"));
        Cluster cluster =
                new Cluster(nodes, "--cluster-groups", "2", "--auto-aof-rewrite-percentage", "0");
        List<String> tags = cluster.start().awaitSettled().tags();
        for (String tag : tags) {
            cluster.leaderOf(tag)
                    .connect()
                    .callEach(PEAK_ELEMENTS, _ -> List.of("RPUSH", tag, ELEMENT));
        }
        nodes.forEach(ClusterRecoveryIT::save);
        for (String tag : tags) {
            cluster.leaderOf(tag).connect().call("LTRIM", tag, 1, PEAK_ELEMENTS / 2);
        }
        nodes.forEach(Node::kill);

        nodes.forEach(node -> node.javaOptions("-Xmx192m"));
        cluster.start().awaitSettled();
        for (String tag : tags) {
            assertThat(cluster.leaderOf(tag).connect().call("LLEN", tag).number())
                    .isEqualTo(PEAK_ELEMENTS / 2);
        }
        assertThat(nodes.getFirst().server().program().stdout()).contains("one at a time");

        Node small = nodes.getLast().javaOptions("-Xmx112m");
        small.kill();
        Program tooSmall = small.spawn().program();
        assertThat(tooSmall.exitCode()).isOne();
        assertThat(tooSmall.stderr()).contains("start with more memory or a larger -Xmx");
    }
}
