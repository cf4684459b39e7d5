package dev.olivine.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.io.File;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
class CrashesIT {
    @Test
    void historyIsLinearizableAcrossKillsOfLeadersAndOfAllNodes(Sandbox sandbox) {
        Trial trial = new Trial(sandbox, Trial.COMPACTING);
        Cluster cluster = trial.cluster();
        Recorder recorder = trial.recorder();
        trial.underLoad(
                () -> {
                    Node first = trial.leader(0);
                    first.kill();
                    recorder.awaitProgress("without the first leader");

                    // The node that returns is behind, and no majority can do without it.
                    Node second = trial.leader(0);
                    first.start();
                    second.kill();
                    recorder.awaitProgress("without the second leader");

                    cluster.nodes().forEach(Node::kill);
                    cluster.start();
                });
        trial.assertCorrect();
    }

    @Test
    void emptiedNodeCatchesUpBySnapshotAndThenCarriesAMajority(Sandbox sandbox) {
        Trial trial = new Trial(sandbox, Trial.COMPACTING);
        Cluster cluster = trial.cluster();
        trial.underLoad(
                () -> {
                    Node emptied = trial.leader(0);
                    trial.outgrowLog(trial.tag(0));
                    emptied.empty();
                    for (Node node : cluster.nodesBut(emptied)) {
                        Await.until(node + " drops the start of its log", () -> !hasLogStart(node));
                    }
                    emptied.start();
                    cluster.awaitSettled();
                    assertThat(emptied.server().program().stdout())
                            .contains("Loaded the snapshot of group-0");

                    cluster.nodesBut(emptied).getFirst().kill();
                });
        trial.history().assertCorrect();
    }

    private static boolean hasLogStart(Node node) {
        // Unlike a walk, a listing does not trip over a file that is deleted meanwhile.
        File[] homes = node.data().root().resolve("raft/group-0").toFile().listFiles();
        return Stream.of(new File(homes[0], "current").list())
                .anyMatch(name -> name.matches("log_(0-\\d+|inprogress_0)"));
    }
}
