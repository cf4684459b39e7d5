package dev.olivine.it.history;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

/** Entries that a node has not yet applied are in memory, and so must be few. */
@ExtendWith(Fixtures.class)
class BacklogIT {
    private static final int HEAP_MEGABYTES = 128;
    private static final String MEGABYTE = "m".repeat(1 << 20);

    @Test
    void followerThatIsBusyWithAScriptSurvivesMoreWritesThanItsHeapHolds(Sandbox sandbox) {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        nodes.forEach(node -> node.javaOptions("-Xmx" + HEAP_MEGABYTES + "m"));
        Cluster cluster = new Cluster(nodes).start().awaitSettled();
        String key = cluster.tags().getFirst();
        Node busy = cluster.leaderOf(cluster.tags().getLast());
        busy.connect().write(request("EVAL", "while true do end", 0));

        for (int i = 0; i < HEAP_MEGABYTES; i++) {
            Await.until("a write is taken", () -> isSet(key, cluster.nodesBut(busy)));
        }

        assertThat(busy.isRunning()).isTrue();
    }

    /** The busy node is not asked who leads, since it would not answer. */
    private static boolean isSet(String key, List<Node> others) {
        return others.stream()
                .anyMatch(
                        node -> {
                            try (Client client = node.connect()) {
                                return !client.attempt("EXISTS", key).isError()
                                        && !client.attempt("SET", key, MEGABYTE).isError();
                            }
                        });
    }
}
