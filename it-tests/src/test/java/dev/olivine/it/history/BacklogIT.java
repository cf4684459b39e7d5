package dev.olivine.it.history;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;
import java.util.stream.Stream;

/** Entries that a node has not yet sent or applied are in memory, and so must be few. */
@ExtendWith(Fixtures.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class BacklogIT {
    private static final int HEAP_MEGABYTES = 128;
    private static final String MEGABYTE = "m".repeat(1 << 20);

    private static Cluster cluster;
    private static String key;
    private static Node busy;

    @BeforeAll
    static void start(Sandbox sandbox) {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        nodes.forEach(node -> node.javaOptions("-Xmx" + HEAP_MEGABYTES + "m"));
        cluster = new Cluster(nodes).start().awaitSettled();
        key = cluster.tags().getFirst();
        busy = cluster.leaderOf(cluster.tags().getLast());
    }

    @Test
    @Order(1)
    void followerThatIsBusyWithAScriptSurvivesMoreWritesThanItsHeapHolds() {
        busy.connect().write(request("EVAL", "while true do end", 0));

        for (int i = 0; i < HEAP_MEGABYTES; i++) {
            Await.until("a write is taken", () -> isSet(cluster.nodesBut(busy)));
        }

        assertThat(busy.isRunning()).isTrue();
    }

    @Test
    @Order(2)
    void leaderWithADeadFollowerSurvivesKeylessScriptsThatWriteMoreThanItsHeapHolds() {
        busy.kill();
        Client client = cluster.leaderOf(key).connect();
        client.call("CONFIG", "SET", "auto-aof-rewrite-percentage", 0); // As for a large group.
        client.call("SET", key, MEGABYTE);
        // It is a few bytes long and quick to run, and logs a megabyte.
        String script = "redis.call('set', ARGV[1], redis.call('get', ARGV[1]))";
        int scripts = 3 * HEAP_MEGABYTES;

        client.write(request("EVAL", script, 0, key).repeat(scripts));

        // A busy machine may change the leader meanwhile, and then some replies are errors.
        assertThat(Stream.generate(client::read).limit(scripts).toList())
                .anyMatch(reply -> !reply.isError());
        assertThat(cluster.nodesBut(busy)).allMatch(Node::isRunning);
    }

    /** The busy node is not asked who leads, since it would not answer. */
    private static boolean isSet(List<Node> others) {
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
