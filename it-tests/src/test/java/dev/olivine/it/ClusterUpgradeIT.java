package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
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
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * On the directories of three nodes that version d2dbf5f has written, in stored format 1. The first
 * two saved half-way and were killed. The third has only its logs, and was shut down.
 */
@ExtendWith(Fixtures.class)
@Tag("slow")
class ClusterUpgradeIT {
    private static final int FIRST_PORT = 12_001;

    @Test
    void releasedDirectoriesOpenWholeInTheToolsAndAsACluster(Sandbox sandbox) throws IOException {
        List<Node> nodes =
                IntStream.range(0, 3).mapToObj(i -> new Node(sandbox, FIRST_PORT + i)).toList();
        unpack(sandbox.root());

        Path first = nodes.getFirst().data().root();
        Path target = sandbox.data().root();
        assertThat(sandbox.run(Sandbox.LAUNCHER, "restore", first, "--to", target).exitCode())
                .isZero();
        Client single = sandbox.start().connect();
        assertWhole(_ -> single);

        Cluster cluster = new Cluster(nodes).start().awaitSettled();
        assertWhole(tag -> cluster.leaderOf(tag).connect());
        nodes.forEach(node -> ClusterRecoveryIT.assertPrivate(node));
    }

    private static void assertWhole(Function<String, Client> serving) {
        for (String tag : List.of("{a}", "{b}", "{c}")) {
            Client client = serving.apply(tag);
            assertThat(client.call("GET", tag + "string").text()).isEqualTo("early-late");
            assertThat(client.call("LRANGE", tag + "list", 0, -1).texts())
                    .containsExactly("1", "2", "3");
            assertThat(client.call("HEXPIRETIME", tag + "hash", "FIELDS", 2, "f", "g").items())
                    .map(ParsedReply::number)
                    .containsExactly(-1L, 4_000_000_000L);
            assertThat(client.call("ZSCORE", tag + "zset", "m").text()).isEqualTo("1.5");
            client.expect(
                    """
                    EXISTS %1$sgone => :0
                    SISMEMBER %1$sset m => :1
                    XLEN %1$sstream => :1
                    EXPIRETIME %1$sttl => :4000000000
                    FCALL one 0 => :1
                    """
                            .formatted(tag));
        }
    }

    private static void unpack(Path root) throws IOException {
        try (var zip =
                new ZipInputStream(
                        ClusterUpgradeIT.class.getResourceAsStream(
                                "/released/cluster-format-1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path path = root.resolve("node-" + entry.getName());
                if (entry.isDirectory()) {
                    Files.createDirectories(path);
                } else {
                    Files.copy(zip, path);
                }
            }
        }
    }
}
