package dev.olivine.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.value.Endpoint;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

class PlannerTest {
    @ParameterizedTest
    @CsvSource({"3, 1", "3, 3", "3, 16", "4, 4", "7, 256", "100, 100"})
    void aFirstPlanGivesEverySlotOneGroupAndSpreadsTheLeaders(int nodes, int groups) {
        ClusterPlan plan = found(nodes, groups);
        assertEven(plan);
        assertThat(plan.firstSlot(0)).isZero();
        assertThat(plan.lastSlot(groups - 1)).isEqualTo(Slots.COUNT - 1);
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            assertThat(slot)
                    .isBetween(
                            plan.firstSlot(plan.groupOf(slot)), plan.lastSlot(plan.groupOf(slot)));
        }
    }

    @ParameterizedTest
    @CsvSource({"3, 6", "12, 12", "64, 12"})
    void aNewNodeTakesItsShareAndNoOldNodeGainsAGroup(int groups, int finalNodes) {
        ClusterPlan plan = found(3, groups);
        for (int added = 3; added < finalNodes; added++) {
            ClusterPlan next = Planner.add(plan, node(added));
            for (ClusterMember old : plan.members()) {
                assertThat(plan.groupsOf(old)).containsAll(next.groupsOf(old));
            }
            assertThat(next.groupsOf(node(added))).hasSize(3 * groups / (added + 1));
            assertEven(next);
            plan = next;
        }
    }

    @Test
    void aReplacementHasExactlyTheOldNodesGroups() {
        ClusterPlan plan = found(5, 10);
        ClusterPlan next = Planner.replace(plan, node(1), node(9));
        assertThat(next.groupsOf(node(9))).isEqualTo(plan.groupsOf(node(1)));
        assertThat(next.retired()).containsExactly(node(1).id());
        assertThat(next.includes(node(1))).isFalse();
    }

    @Test
    void aPlanIsReadBackAsItWasWrittenButNotFromALaterFormat() throws IOException {
        ClusterPlan plan =
                Planner.replace(
                                found(4, 8),
                                node(0),
                                new ClusterMember("ab", new Endpoint("::1", 7000)))
                        .withLibraries(List.of(Bytes.of("#!lua name=a\n\u00ff = \\")));
        byte[] text = PlanText.write(plan);
        assertThat(PlanText.read(text)).isEqualTo(plan);
        byte[] later = new String(text, UTF_8).replace("format = 1", "format = 2").getBytes(UTF_8);
        assertThatThrownBy(() -> PlanText.read(later)).hasMessageContaining("it has format 2");
    }

    private static void assertEven(ClusterPlan plan) {
        List<List<ClusterMember>> assignedNodes =
                IntStream.range(0, plan.groups()).mapToObj(plan::assignedNodes).toList();
        assertThat(assignedNodes)
                .allSatisfy(nodes -> assertThat(nodes).hasSize(3).doesNotHaveDuplicates());
        var leads =
                plan.members().stream()
                        .mapToLong(
                                node ->
                                        assignedNodes.stream()
                                                .filter(nodes -> nodes.getFirst().equals(node))
                                                .count())
                        .summaryStatistics();
        assertThat(leads.getMax() - leads.getMin()).isLessThanOrEqualTo(1);
    }

    private static ClusterPlan found(int nodes, int groups) {
        return Planner.found(
                "c", IntStream.range(0, nodes).mapToObj(PlannerTest::node).toList(), groups);
    }

    private static ClusterMember node(int number) {
        return new ClusterMember(
                ClusterMember.idOf("node " + number), new Endpoint("127.0.0.1", 7000 + number));
    }
}
