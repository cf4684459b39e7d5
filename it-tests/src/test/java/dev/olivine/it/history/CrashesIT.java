package dev.olivine.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.OptimizingCompiler;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Network;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.io.File;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
@FourCarriers
@OptimizingCompiler
@Tag("slow")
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
                        Await.until(
                                node + " drops the start of its log",
                                () -> !hasLogStart(node, "group-0"));
                    }
                    emptied.spawn();
                    loseAnswerToFirstEntries(trial.network(), emptied);
                    cluster.awaitSettled();
                    assertThat(emptied.server().program().stdout())
                            .contains("Loaded the snapshot of group-0");

                    cluster.nodesBut(emptied).getFirst().kill();
                });
        trial.history().assertCorrect();
    }

    /** The registry is idle, so no later entry tells its leader how far the node has come. */
    private static void loseAnswerToFirstEntries(Network network, Node node) {
        Await.until(node + " gets the registry's log", () -> hasLogStart(node, "registry"));
        network.isolate(node, Network.State.RESETTING);
        network.heal();
    }

    /** Unlike a walk, these listings do not trip over files that come and go. */
    private static boolean hasLogStart(Node node, String group) {
        return filesIn(node.data().root().resolve("raft", group).toFile())
                .flatMap(storage -> filesIn(new File(storage, "current")))
                .anyMatch(file -> file.getName().matches("log_(0-\\d+|inprogress_0)"));
    }

    private static Stream<File> filesIn(File directory) {
        return Stream.ofNullable(directory.listFiles()).flatMap(Stream::of);
    }
}
