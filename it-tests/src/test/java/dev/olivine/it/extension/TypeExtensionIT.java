package dev.olivine.it.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.Olivine;
import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** A daemon that has {@link TallyType} on its class path treats it as it does its own types. */
@ExtendWith(Fixtures.class)
class TypeExtensionIT {
    @Test
    void theCommandsForAnyKeyWorkOnIt(Sandbox sandbox) {
        ServerProcess server = start(sandbox, "--notify-keyspace-events", "Ed");
        Client client = server.connect();
        client.expect(
                """
                TALLY.ADD t a 5 => :5
                SET s 1 => +OK
                TYPE t => +TestTally
                OBJECT ENCODING t => "raw"
                SCAN 0 TYPE testtally COUNT 1000 => ["0", ["t"]]
                SCAN 0 TYPE string COUNT 1000 => ["0", ["s"]]
                GET t => -WRONGTYPE...
                SORT t => -WRONGTYPE...
                TALLY.ADD s a 1 => -WRONGTYPE...
                EXPIREAT t 9999999999 => :1
                COPY t copy => :1
                TALLY.ADD t a 1 => :6
                TALLY.ADD copy a 10 => :15
                RENAME t u => +OK
                MOVE u 1 => :1
                SELECT 1 => +OK
                TALLY.GET u a => :6
                EXPIRETIME u => :9999999999
                WATCH u => +OK
                TALLY.ADD u a 1 => :7
                MULTI => +OK
                EXEC => *-1
                """);

        long before = client.call("MEMORY", "USAGE", "u").number();
        Client listener = server.connect();
        listener.call("SUBSCRIBE", "__keyevent@1__:tally.add");
        client.call("TALLY.ADD", "u", "n".repeat(1000), 1);
        assertThat(listener.read().item(2).text()).isEqualTo("u");
        assertThat(client.call("MEMORY", "USAGE", "u").number()).isEqualTo(before + 1112);

        String payload = client.call("DUMP", "u").text();
        client.call("DEL", "u");
        client.call("RESTORE", "restored", 0, payload);
        client.expect("TALLY.GET restored a => :7");
        assertThat(client.call("DUMP", "restored").text()).isEqualTo(payload);
    }

    @Test
    void itSurvivesTheLogAndARewriteAndIsRefusedWithoutItsExtension(Sandbox sandbox) {
        ServerProcess server = start(sandbox);
        Client client = server.connect();
        client.call("TALLY.ADD", "t", "a", -5);
        client.call("EXPIREAT", "t", 9_999_999_999L);
        client.call("RESTORE", "r", 0, client.call("DUMP", "t").text());
        server.kill();
        assertThat(sandbox.olivine().refusal()).contains("TALLY.ADD", "register that extension");

        server = start(sandbox);
        client = server.connect();
        client.expect("TALLY.GET r a => :-5");
        Rewrites.rewrite(client);
        client.expect("TALLY.ADD t a 7 => :2");
        server.kill();
        assertThat(sandbox.olivine().refusal()).contains("'TestTally'", "no registered extension");

        start(sandbox)
                .connect()
                .expect(
                        """
                        TALLY.GET t a => :2
                        EXPIRETIME t => :9999999999
                        TALLY.GET r a => :-5
                        """);
    }

    @Test
    void itIsEvictedToStayWithinMaxmemory(Sandbox sandbox) {
        Client client =
                start(sandbox, "--maxmemory", "1mb", "--maxmemory-policy", "allkeys-lru").connect();
        String name = "n".repeat(10_000);
        for (int i = 0; i < 300; i++) {
            client.call("TALLY.ADD", "t" + i, name, 1);
        }
        long kept = client.call("DBSIZE").number();
        assertThat(kept).isBetween(50L, 105L);
        assertThat(client.stat("evicted_keys")).isEqualTo(300 - kept);
    }

    @Test
    void aClusterKeepsItInItsLogsAndSnapshots(Sandbox sandbox) {
        List<Node> nodes = Cluster.newNodes(sandbox, 3);
        nodes.forEach(node -> node.program(daemon()));
        Cluster cluster = new Cluster(nodes).start().awaitSettled();
        cluster.leaderOf("t").connect().expect("TALLY.ADD t a 5 => :5");
        for (Node node : nodes) {
            Client client = node.connect();
            Await.until(node + " saves", () -> !client.attempt("SAVE").isError());
            assertThat(node.data().files("snapshot.")).isNotEmpty();
        }
        Node firstLeader = cluster.leaderOf("t");
        firstLeader.connect().expect("TALLY.ADD t a 1 => :6");

        firstLeader.kill();
        cluster.leaderOf("t").connect().expect("TALLY.ADD t a 1 => :7");

        cluster.nodesBut(firstLeader).forEach(Node::kill);
        cluster.start().leaderOf("t").connect().expect("TALLY.GET t a => :7");
    }

    @Test
    void anEmbedderHasOnlyTheExtensionsThatItNames(@TempDir Path directory) {
        try (Olivine db = withTally(directory).start()) {
            db.execute("TALLY.ADD", "t", "a", 5);
            db.merge();
        }
        assertThatThrownBy(() -> Olivine.open(directory)).hasMessageContaining("'TestTally'");
        try (Olivine db = withTally(directory).start()) {
            assertThat(db.execute("TALLY.GET", "t", "a")).isEqualTo(5L);
        }
    }

    @Test
    void aStartComparesTheValuesInALogWithThoseInAForeignDump(@TempDir Path root)
            throws IOException {
        Path logged = root.resolve("logged");
        try (Olivine db = withTally(logged).set("appendonly", "yes").set("save", "").start()) {
            db.execute("TALLY.ADD", "t", "a", 5);
        }

        Files.copy(dumpOfCount(root, 6), logged.resolve("dump.rdb"));
        assertThatThrownBy(() -> withTally(logged).start())
                .hasMessageContaining("more than one data set");

        Files.copy(
                dumpOfCount(root, 5),
                logged.resolve("dump.rdb"),
                StandardCopyOption.REPLACE_EXISTING);
        try (Olivine db = withTally(logged).start()) {
            assertThat(db.execute("TALLY.GET", "t", "a")).isEqualTo(5L);
        }
    }

    private static Path dumpOfCount(Path root, int count) {
        Path directory = root.resolve("count-" + count);
        try (Olivine db = withTally(directory).set("appendonly", "no").start()) {
            db.execute("TALLY.ADD", "t", "a", count);
            db.execute("SAVE");
        }
        return directory.resolve("dump.rdb");
    }

    private static Olivine.Builder withTally(Path directory) {
        return Olivine.builder().directory(directory).extension(new TallyType());
    }

    private static ServerProcess start(Sandbox sandbox, String... flags) {
        return sandbox.launch(Stream.concat(daemon().stream(), Stream.of(flags)).toList()).start();
    }

    /** The launcher has only the daemon's jar on its class path, so this starts the JVM itself. */
    private static List<String> daemon() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                Sandbox.CHECKOUT.resolve("server/target/olivine.jar")
                        + File.pathSeparator
                        + Sandbox.CHECKOUT.resolve("it-tests/target/test-classes"),
                "dev.olivine.server.daemon.Main");
    }
}
