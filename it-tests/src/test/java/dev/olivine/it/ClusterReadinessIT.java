package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.time.Duration;

/** A load balancer must send no client to a node that is cut off from its cluster. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class ClusterReadinessIT {
    @Test
    void nodeIsReadyOnlyWhileItIsInTouchWithItsCluster(Sandbox sandbox) {
        Cluster cluster = new Cluster(Cluster.newNodes(sandbox, 3), "--cluster-groups", "1");
        Node watched = cluster.node(0);
        int port = new Node(sandbox).port();
        watched.start("--metrics-port", "" + port);
        assertThat(readiness(port)).startsWith("HTTP/1.1 503");

        cluster.nodesBut(watched).forEach(Node::start);
        Await.until("it is ready", () -> readiness(port).startsWith("HTTP/1.1 200"));

        cluster.nodesBut(watched).forEach(Node::kill);
        Await.until("it is not ready", () -> readiness(port).startsWith("HTTP/1.1 503"));
        assertThat(readiness(port)).endsWith("clusterdown\n");

        cluster.node(1).start();
        Await.until("it is ready again", () -> readiness(port).startsWith("HTTP/1.1 200"));
    }

    private static String readiness(int port) {
        try (Client client = new Client(port, Duration.ofSeconds(30))) {
            client.write("GET /ready HTTP/1.0\r\n\r\n");
            return client.readUntilClosed();
        }
    }
}
