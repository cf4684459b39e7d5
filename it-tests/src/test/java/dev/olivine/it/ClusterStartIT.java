package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.joining;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** How a node starts, what it refuses to start with, and who may use its Raft port. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class ClusterStartIT {
    @Test
    void aNodeRefusesSettingsThatNoClusterCanHonour(Sandbox sandbox) {
        Cluster cluster = new Cluster(Cluster.newNodes(sandbox, 3));
        Node node = cluster.node(0);
        assertThat(node.spawn("--cluster-nodes", node.address()).refusal())
                .contains("at least three nodes");
        assertThat(node.spawn("--values-on-disk", "yes").refusal()).contains("'values-on-disk'");
        assertThat(
                        node.spawn(
                                        "--cluster-nodes",
                                        new Cluster(Cluster.newNodes(sandbox, 3)).addresses())
                                .refusal())
                .contains("cluster-nodes lacks this node");
        assertThat(node.spawn("--bind", "0.0.0.0").refusal())
                .contains("beyond loopback and unauthenticated", "cluster-secret");
        DataFiles.write(node.data().snapshot(), "REDIS");
        assertThat(node.spawn().refusal()).contains("holds a single server's dump.rdb");
    }

    @Test
    void theDemoServesAndItsDirectoriesRefuseSettingsThatContradictThem(Sandbox sandbox)
            throws IOException {
        int port = Cluster.tryDemo(sandbox, sandbox.olivine("cluster-demo"));
        Path data = sandbox.data().root();
        DataFiles first = new DataFiles(data.resolve("" + port));
        String list =
                IntStream.range(port, port + 3)
                        .mapToObj(each -> "127.0.0.1:" + each)
                        .collect(joining(","));
        BiFunction<Integer, String, String> refusal =
                (its, flags) ->
                        sandbox.olivine(
                                        ("--cluster-enabled yes --cluster-nodes " + flags)
                                                .split(" "))
                                .spawn(its, first)
                                .refusal();
        assertThat(sandbox.olivine().spawn(port, first).refusal())
                .contains("belongs to a node of a cluster");
        assertThat(refusal.apply(port, list + " --cluster-groups 5"))
                .contains("cluster-groups is 5, but the cluster was made with 3");
        assertThat(refusal.apply(port, list + "," + new Node(sandbox).address()))
                .contains("not a list that this node's cluster has had", list);
        assertThat(refusal.apply(port + 1, list)).contains("belongs to the node 127.0.0.1:" + port);
        Files.move(first.root().resolve("raft/group-1"), data.resolve("lost"));
        assertThat(refusal.apply(port, list)).contains("group-1 is missing");
    }

    @Test
    void onlyANodeWithTheSecretAndATrustedCertificateIsLetIn(Sandbox sandbox) {
        for (String name : List.of("ours", "theirs")) {
            String request =
                    "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout %s.key -out %<s.crt -subj /CN=%<s"
                            .formatted(name);
            assertThat(sandbox.run((Object[]) request.split(" ")).exitCode()).isZero();
        }
        String tls =
                "--tls-cluster yes --tls-auth-clients no --tls-ca-cert-file %s/ours.crt "
                                .formatted(sandbox.root())
                        + identity(sandbox, "ours");
        Cluster cluster =
                new Cluster(
                        Cluster.newNodes(sandbox, 3),
                        (tls + " --cluster-groups 1 --cluster-secret right").split(" "));
        Node stranger = cluster.node(2);
        cluster.nodesBut(stranger).forEach(Node::spawn);

        assertShutOut(stranger, "differ in cluster-secret", "--cluster-secret", "wrong");
        assertShutOut(stranger, "cannot be reached: ", identity(sandbox, "theirs").split(" "));
        assertShutOut(stranger, "tls-cluster differs", "--tls-cluster", "no");

        cluster.start().leaderOf("a").connect().call("SET", "a", 1);
    }

    /** Starts a node, waits until it has been refused for a reason, and kills it. */
    private static void assertShutOut(Node node, String reason, String... flags) {
        node.start(flags);
        Program program = node.server().program();
        Await.until(
                "it is refused",
                () ->
                        program.stdout()
                                .lines()
                                .anyMatch(
                                        line ->
                                                line.contains(reason)
                                                        && !line.contains("Connection refused")));
        assertThat(program.stdout()).doesNotContain(" answers");
        assertThat(node.connect().call("CLUSTER", "INFO").text()).contains("cluster_state:fail");
        node.kill();
    }

    private static String identity(Sandbox sandbox, String name) {
        return "--tls-cert-file %s.crt --tls-key-file %<s.key"
                .formatted(sandbox.root().resolve(name));
    }
}
