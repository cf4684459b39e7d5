package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.Threads;
import dev.olivine.it.nodes.Cluster;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One cluster's life, in which nodes fall behind, are emptied, are replaced and are added. */
@ExtendWith(Fixtures.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class ClusterRepairIT {
    private static final String[] FLAGS = {"--auto-aof-rewrite-min-size", "6mb"};
    private static final String LIBRARY =
            "#!lua name=l\nredis.register_function('one', function() return 1 end)";
    private static final int KEYS = 300;

    private static Sandbox sandbox;
    private static Cluster cluster;

    @BeforeAll
    static void start(Sandbox shared) {
        sandbox = shared;
        cluster = Cluster.start(sandbox, 3, FLAGS).awaitSettled();
        cluster.node(0).connect().call("FUNCTION", "LOAD", LIBRARY);
        for (String tag : cluster.tags()) {
            cluster.leaderOf(tag).connect().callEach(KEYS, i -> List.of("RPUSH", tag + i, i));
        }
    }

    @Test
    @Order(1)
    void aReturningNodeCatchesUpByLogOrWhereThatIsGoneBySnapshot() {
        Node late = cluster.leaderOf("a");
        late.kill();
        tearLastEntry(late);
        cluster.leaderOf("b").connect().call("SET", "b", "by log");
        Client leader = cluster.leaderOf("a").connect();
        String megabyte = "x".repeat(1 << 20);
        for (int i = 0; i < 20; i++) {
            leader.call("SET", "a", megabyte);
        }
        leader.call("SET", "a", "by snapshot");
        Await.until(
                "the log is compacted",
                () ->
                        cluster.nodesBut(late).stream()
                                .allMatch(
                                        node ->
                                                node.data().files("log_0-").stream()
                                                        .noneMatch(
                                                                file ->
                                                                        file.toString()
                                                                                .contains(
                                                                                        "group-2"))));

        late.start();
        awaitValue(late, "a", "by snapshot");
        awaitValue(late, "b", "by log");
        assertThat(late.server().program().stdout())
                .contains("never written whole", "Loaded the snapshot of group-2")
                .doesNotContain("snapshot of group-0");
        assertThat(cluster.awaitSettled().leaderOf("a")).isEqualTo(late);
    }

    @Test
    @Order(2)
    void aValueOfAHundredMegabytesReachesTheFollowers() {
        String value = "0123456789".repeat(10 << 20);
        // On busy cores so large a write can cost a leader its term, and is then sent to the next.
        Await.until(
                "a leader takes both writes",
                () -> {
                    try (Client client = cluster.leaderOf("c").connect()) {
                        return !client.attempt("SET", "c", value).isError()
                                && !client.attempt("APPEND", "c", "!").isError();
                    }
                });
        Node leader = cluster.leaderOf("c");
        for (Node follower : cluster.nodesBut(leader)) {
            Client reader = readerOf(follower);
            Await.until(
                    follower + " has it",
                    () -> reader.attempt("GETRANGE", "c", -3, -1).text().equals("89!"));
            assertThat(reader.call("GET", "c").text().equals(value + "!")).isTrue();
        }
        cluster.leaderOf("c").connect().call("DEL", "c");
        cluster.nodes()
                .forEach(
                        node ->
                                Await.until(
                                        node + " saves",
                                        () -> !node.connect().attempt("SAVE").isError()));
    }

    @Test
    @Order(3)
    void aWaitForBothFollowersEndsWithItsLeadersTerm() {
        Node leader = cluster.awaitSettled().leaderOf("a");
        List<Node> followers = cluster.nodesBut(leader);
        Client waiting = leader.connect();
        try {
            followers.getFirst().freeze();
            waiting.write(Client.request("WAIT", 2, 0));
            leader.connect().awaitStat("blocked_clients", 1);
            followers.getLast().freeze();

            assertThat(waiting.read().number()).isOne();
        } finally {
            followers.forEach(Node::thaw);
        }
        cluster.awaitSettled();
    }

    @Test
    @Order(4)
    void anEmptiedNodeHasNoVoteUntilItHasTheData() {
        Node emptied = cluster.node(0);
        Node behind = cluster.node(1);
        Node witness = cluster.node(2);
        behind.kill();
        cluster.leaderOf("b").connect().call("SET", "b", "only two have this");
        witness.freeze();
        emptied.empty();
        behind.spawn();
        emptied.start();
        behind.server().awaitUp();
        for (Node node : List.of(behind, emptied)) {
            assertThat(node.connect().attempt("GET", "b").text()).startsWith("CLUSTERDOWN");
        }

        witness.thaw();
        cluster.awaitSettled();
        awaitValue(emptied, "b", "only two have this");
        assertAllIsThere();
    }

    @Test
    @Order(5)
    void aNodeStartedWithADeadOnesPlaceInTheListReplacesIt() {
        Node dead = cluster.node(1);
        dead.kill();
        Node fresh = new Node(sandbox);
        cluster = new Cluster(List.of(cluster.node(0), fresh, cluster.node(2)), FLAGS);
        fresh.start();
        cluster.awaitSettled();
        assertThat(cluster.node(0).connect().call("CLUSTER", "NODES").text())
                .contains(fresh.address())
                .doesNotContain(dead.address());
        assertAllIsThere();

        Program revenant = dead.spawn().program();
        assertThat(revenant.exitCode()).isOne();
        assertThat(revenant.stderr()).contains("This node has been replaced");
    }

    @Test
    @Order(6)
    void aNodeStartedWithALongerListIsGivenGroupsWhileClientsWrite() {
        AtomicBoolean done = new AtomicBoolean();
        List<String> tags = cluster.tags();
        Cluster before = cluster;
        Threads writers =
                new Threads()
                        .start(
                                tags.size(),
                                group -> countUntil(done, before, tags.get(group) + "count"));
        Node added = new Node(sandbox);
        cluster =
                new Cluster(
                        Stream.concat(cluster.nodes().stream(), Stream.of(added)).toList(), FLAGS);
        try {
            added.start();
            cluster.awaitSettled();
            Await.until(
                    "the moved groups are deleted",
                    () ->
                            cluster.nodes().stream().mapToLong(ClusterRepairIT::groupsStored).sum()
                                    == 9);
        } finally {
            done.set(true);
            writers.join();
        }
        assertThat(groupsStored(added)).isEqualTo(2);

        assertAllIsThere();
    }

    @Test
    @Order(7)
    void aNodeThatShutsDownHandsItsGroupsOverFirst() {
        Node leaving = cluster.leaderOf("a");
        Client waiting = leaving.connect();
        waiting.write(Client.request("BLPOP", "{a}empty", 0));
        leaving.connect().awaitStat("blocked_clients", 1);
        leaving.server().stop();
        assertThat(waiting.read().text())
                .startsWith("MOVED 15495 ")
                .doesNotContain(leaving.address());
        assertAllIsThere();
    }

    /** Follows redirections, and asserts that every INCR counts once and none fails. */
    private static void countUntil(AtomicBoolean done, Cluster cluster, String key) {
        Client client = cluster.leaderOf(key).connect();
        for (long expected = 1; !done.get(); Await.passingOf(1)) {
            ParsedReply reply = client.attempt("INCR", key);
            if (reply.text().startsWith("MOVED")) {
                client.close();
                client =
                        new Client(
                                Integer.parseInt(reply.text().replaceFirst(".*:", "")),
                                Duration.ofMinutes(1));
            } else {
                assertThat(reply).hasToString(":" + expected++);
            }
        }
        client.close();
    }

    private static void assertAllIsThere() {
        for (String tag : cluster.tags()) {
            Client client = cluster.leaderOf(tag).connect();
            assertThat(client.callEach(KEYS, i -> List.of("LRANGE", tag + i, 0, -1)))
                    .map(ParsedReply::texts)
                    .isEqualTo(IntStream.range(0, KEYS).mapToObj(i -> List.of("" + i)).toList());
        }
        cluster.nodes().stream()
                .filter(Node::isRunning)
                .forEach(node -> node.connect().expect("FCALL one 0 => :1"));
    }

    /** Leaves the start of an entry after the last, as a crash in the middle of a write does. */
    private static void tearLastEntry(Node node) {
        Path segment =
                node.data().files("log_inprogress").stream()
                        .filter(file -> file.toString().contains("group-1"))
                        .findAny()
                        .orElseThrow();
        String bytes = DataFiles.read(segment);
        int end = "RaftLog1".length();
        while (bytes.charAt(end) != 0) {
            int length = 0;
            for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
                next = bytes.charAt(end++);
                length |= (next & 0x7f) << shift;
            }
            end += length + Integer.BYTES;
        }
        String torn = "\u0080\u0010torn";
        DataFiles.write(
                segment, bytes.substring(0, end) + torn + bytes.substring(end + torn.length()));
    }

    private static long groupsStored(Node node) {
        return IntStream.range(0, 3)
                .filter(group -> Files.exists(node.data().root().resolve("raft", "group-" + group)))
                .count();
    }

    private static void awaitValue(Node node, String key, String value) {
        Client reader = readerOf(node);
        Await.until(node + " has " + key, () -> reader.attempt("GET", key).text().equals(value));
    }

    private static Client readerOf(Node node) {
        Client reader = node.connect();
        reader.call("READONLY");
        return reader;
    }
}
