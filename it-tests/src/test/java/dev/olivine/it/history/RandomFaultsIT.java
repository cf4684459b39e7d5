package dev.olivine.it.history;

import static dev.olivine.it.nodes.Network.State.RESETTING;
import static dev.olivine.it.nodes.Network.State.SILENT;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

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
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A search in which faults overlap and often leave no majority. It is short unless told otherwise,
 * as by {@code -Dseconds=150 -Dseed=7}. The seed fixes the faults, but not what they interrupt.
 */
@ExtendWith(Fixtures.class)
@FourCarriers
@OptimizingCompiler
@Tag("slow")
class RandomFaultsIT {
    private static final int MOST_FAULTS_IN_A_ROUND = 6;
    private static final int KILLED = 128 + 9;

    /** A short one fits more faults into a run, and brings elections of its own. */
    private static final int ELECTION_MILLIS = Integer.getInteger("election", 200);

    private enum Fault {
        KILL,
        RESTART,
        SHUT_DOWN,
        EMPTY,
        KILL_ALL,
        FREEZE,
        THAW,
        ISOLATE,
        SEPARATE,
        HEAL,
        OUTGROW_LOG
    }

    private final Random random = new Random(Trial.SEED);
    private final Set<Node> frozen = new HashSet<>();

    /** Until the cluster has settled, a second emptied node could take the last copy with it. */
    private boolean oneIsEmptied;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void historyIsLinearizableAcrossRandomFaults(Sandbox sandbox) {
        Stream<String> timeout = Stream.of("--cluster-election-timeout", "" + ELECTION_MILLIS);
        Trial trial =
                new Trial(
                        sandbox,
                        Stream.concat(Stream.of(Trial.COMPACTING), timeout).toArray(String[]::new));
        long end = TimeUnit.SECONDS.toNanos(Long.getLong("seconds", 20));
        trial.underLoad(
                () -> {
                    while (trial.recorder().now() < end) {
                        for (int i = random.nextInt(MOST_FAULTS_IN_A_ROUND); i >= 0; i--) {
                            inflict(Load.pick(List.of(Fault.values()), random), trial);
                            Await.passingOf(random.nextInt(5 * ELECTION_MILLIS));
                        }
                        recover(trial);
                    }
                });
        System.out.println(
                trial.recorder().operations().stream()
                        .collect(groupingBy(Operation::outcome, counting())));
        trial.assertCorrect();
    }

    private void recover(Trial trial) {
        inflict(Fault.THAW, trial);
        inflict(Fault.HEAL, trial);
        trial.cluster().nodes().stream().filter(node -> !node.isRunning()).forEach(this::kill);
        trial.cluster().start();
        trial.recorder().awaitProgress("after a round of faults");
        if (oneIsEmptied) {
            trial.cluster().awaitSettled();
            oneIsEmptied = false;
        }
    }

    private void inflict(Fault fault, Trial trial) {
        Cluster cluster = trial.cluster();
        Node node = Load.pick(cluster.nodes(), random);
        Node other = Load.pick(cluster.nodesBut(node), random);
        Network.State cut = random.nextBoolean() ? SILENT : RESETTING;
        System.out.printf("%s %s, %s, %s, %s%n", Instant.now(), fault, node, other, cut);
        switch (fault) {
            case KILL -> kill(node);
            case RESTART -> {
                kill(node);
                node.spawn();
            }
            case SHUT_DOWN -> {
                if (node.isRunning()) {
                    node.server().awaitUp().stop();
                    node.spawn();
                }
            }
            case EMPTY -> {
                if (!oneIsEmptied) {
                    oneIsEmptied = true;
                    kill(node);
                    node.empty();
                    node.spawn();
                }
            }
            case KILL_ALL -> cluster.nodes().forEach(this::kill);
            case FREEZE -> {
                if (node.isRunning()) {
                    node.freeze();
                    frozen.add(node);
                }
            }
            case THAW -> {
                frozen.forEach(Node::thaw);
                frozen.clear();
            }
            case ISOLATE -> trial.network().isolate(node, cut);
            case SEPARATE -> trial.network().separate(node, other, cut);
            case HEAL -> trial.network().heal();
            case OUTGROW_LOG -> {
                if (node.isRunning()) {
                    trial.offerBallast(node);
                }
            }
        }
    }

    private void kill(Node node) {
        frozen.remove(node);
        node.kill();
        assertThat(node.server().program().exitCode())
                .as("exit code of %s, which must not end by itself", node)
                .isEqualTo(KILLED);
    }
}
