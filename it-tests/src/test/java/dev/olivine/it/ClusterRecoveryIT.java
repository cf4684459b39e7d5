package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Io;
import dev.olivine.it.harness.Program;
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

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;

/** One cluster's life, in which its files are wiped, cut short, put back, and at last salvaged. */
@ExtendWith(Fixtures.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class ClusterRecoveryIT {
    /** A key of group 0. */
    private static final String COUNTER = "{b}count";

    private static Sandbox sandbox;
    private static Cluster cluster;

    @BeforeAll
    static void start(Sandbox shared) {
        sandbox = shared;
        cluster = Cluster.start(sandbox, 3).awaitSettled();
    }

    @Test
    @Order(1)
    void afterAFlushAndARewriteNoFileHoldsTheData() {
        setInEachGroup("saved-secret");
        cluster.nodes().forEach(ClusterRecoveryIT::save);
        for (Node node : cluster.nodes()) {
            assertThat(node.data().files("snapshot."))
                    .as("a follower's snapshot has the latest writes too")
                    .hasSize(3)
                    .allMatch(file -> DataFiles.read(file).contains("saved-secret"));
        }
        setInEachGroup("logged-secret");

        cluster.nodes().forEach(node -> node.connect().call("FLUSHALL"));
        setInEachGroup("later");
        for (Node node : cluster.nodes()) {
            Client client = node.connect();
            client.call("BGREWRITEAOF");
            client.awaitStat("aof_rewrite_in_progress", 0);
            assertThat(node.data().contents().values()).noneMatch(text -> text.contains("secret"));
        }
        setInEachGroup("last");
        cluster.nodes().forEach(ClusterRecoveryIT::assertPrivate);
    }

    @Test
    @Order(2)
    void saveRulesThatAreGivenWriteTheSnapshotsOnScheduleAndAtShutdown() {
        Node node = cluster.node(0);
        Client client = node.connect();
        client.call("CONFIG", "SET", "save", "1 1");
        long saved = client.call("LASTSAVE").number();
        Await.until(
                "a save has ended",
                () -> {
                    setInEachGroup("scheduled");
                    return client.call("LASTSAVE").number() > saved;
                });
        client.call("CONFIG", "SET", "save", "3600 1");
        client.awaitStat("rdb_bgsave_in_progress", 0);

        setInEachGroup("at-shutdown");
        node.server().stop();
        assertSnapshotsHold(node, "at-shutdown");
        cluster.start().awaitSettled();
    }

    @Test
    @Order(3)
    void theClusterIsNotWholeWhileAFollowerAppliesNothing() {
        Node stuck = cluster.nodesBut(cluster.leaderOf(COUNTER)).getFirst();
        Client observer = cluster.leaderOf(COUNTER).connect();
        Client script = stuck.connect();
        script.call("CONFIG", "SET", "busy-reply-threshold", 10);
        script.write(Client.request("EVAL", "while true do end", 0));
        Await.until(
                "the group is said to lack a follower",
                () -> {
                    observer.call("INCR", COUNTER);
                    return !observer.call("CLUSTER", "INFO").text().contains("groups_moving:0");
                });
        stuck.connect().call("SCRIPT", "KILL");
        cluster.awaitSettled();
    }

    @Test
    @Order(4)
    void aLeaderSendsAgainWhatItsFollowerHasLost() {
        Node follower = cluster.nodesBut(cluster.leaderOf(COUNTER)).getFirst();
        long count = count();
        cluster.leaderOf(COUNTER).connect().call("WAIT", 2, 0);
        follower.kill();
        shortenLog(follower);

        follower.start();
        cluster.awaitSettled();
        assertThat(follower.server().program().stdout()).contains("is complete again");
        Client reader = follower.connect();
        reader.call("READONLY");
        assertThat(reader.call("GET", COUNTER).text()).isEqualTo("" + count);
    }

    @Test
    @Order(5)
    void aNodeWhoseLogIsCutShortElectsNobodyWhoLacksWhatItLost() {
        assertNoWriteIsLost(() -> shortenLog(cluster.node(1)));
    }

    @Test
    @Order(6)
    void norDoesANodeThatIsGivenAnOldCopyOfItsDirectory() {
        Node node = cluster.node(1);
        Path old = sandbox.root().resolve("old");
        node.kill();
        assertThat(sandbox.run("cp", "-a", node.data().root(), old).exitCode()).isZero();
        cluster.start().awaitSettled();
        assertNoWriteIsLost(
                () -> {
                    node.data().empty();
                    Io.run(
                            () ->
                                    Files.move(
                                            old.resolve("raft"),
                                            node.data().root().resolve("raft")));
                });
    }

    @Test
    @Order(7)
    void aLoneSurvivorGivesUpAllThatItHasRunningOrRestarted() {
        Node survivor = cluster.node(0);
        String library = "#!lua name=l\nredis.register_function('one', function() return 1 end)";
        survivor.connect().call("FUNCTION", "LOAD", library);
        cluster.node(2).kill();
        setInEachGroup("first-rescue");
        cluster.node(1).kill();
        assertSaves(survivor, "first-rescue");

        cluster.node(1).start();
        setInEachGroup("second-rescue");
        cluster.node(1).kill();
        survivor.kill();
        survivor.start();
        assertSaves(survivor, "second-rescue");

        Path directory = survivor.data().root();
        Program check = sandbox.run(Sandbox.LAUNCHER, "check", directory);
        assertThat(check.exitCode()).isZero();
        assertThat(check.stdout()).contains("group-0: 2 keys", "group-2: 1 keys");
        Path target = sandbox.data().root();
        assertThat(sandbox.run(Sandbox.LAUNCHER, "restore", directory, "--to", target).exitCode())
                .isZero();
        Client single = sandbox.start().connect();
        assertThat(single.call("MGET", "{a}", "{b}", "{c}").texts()).containsOnly("second-rescue");
        single.expect("FCALL one 0 => :1");

        cluster.start().awaitSettled();
        assertThat(cluster.leaderOf("{a}").connect().call("GET", "{a}").text())
                .isEqualTo("second-rescue");
    }

    @Test
    @Order(8)
    void oneDamagedGroupDoesNotKeepTheOthersFromBeingRestored() {
        Node node = cluster.node(0);
        save(node);
        node.kill();
        Path snapshot = node.data().files("snapshot.").stream().sorted().findFirst().orElseThrow();
        DataFiles.flip(snapshot, DataFiles.read(snapshot).indexOf("rescue"));

        Path target = sandbox.root().resolve("partial");
        Program restore =
                sandbox.run(Sandbox.LAUNCHER, "restore", node.data().root(), "--to", target);
        assertThat(restore.exitCode()).isOne();
        assertThat(restore.stdout()).contains("group-0: Cannot read", "only what could be read");
        assertThat(DataFiles.read(target.resolve("dump.rdb")))
                .contains("{a}", "{c}")
                .doesNotContain("{b}");

        DataFiles.write(node.data().snapshot(), "a backup");
        assertThat(node.spawn().refusal()).contains("holds a single server's dump.rdb");
    }

    static void save(Node node) {
        Client client = node.connect();
        Await.until(node + " saves", () -> !client.attempt("SAVE").isError());
    }

    static void assertPrivate(Node node) {
        Path raft = node.data().root().resolve("raft");
        for (Path path : DataFiles.tree(raft)) {
            var mode = Io.get(() -> Files.getPosixFilePermissions(path));
            assertThat(PosixFilePermissions.toString(mode))
                    .as("%s", path)
                    .isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
        }
    }

    /** Only nodes 0 and 1 get some writes. Node 1 loses them, and returns with 2 before 0 does. */
    private static void assertNoWriteIsLost(Runnable loss) {
        cluster.node(2).kill();
        long count = count();
        cluster.node(0).kill();
        cluster.node(1).kill();
        loss.run();
        List<Node> early = cluster.nodesBut(cluster.node(0));
        early.forEach(Node::spawn);
        early.forEach(node -> node.server().awaitUp());
        Await.until(
                "both have given up on an election",
                () ->
                        early.stream()
                                .allMatch(
                                        node ->
                                                node.connect()
                                                        .attempt("GET", COUNTER)
                                                        .text()
                                                        .startsWith("CLUSTERDOWN")));

        cluster.start().awaitSettled();
        assertThat(cluster.leaderOf(COUNTER).connect().call("GET", COUNTER).text())
                .isEqualTo("" + count);
    }

    private static void assertSaves(Node node, String value) {
        save(node);
        assertSnapshotsHold(node, value);
    }

    private static void assertSnapshotsHold(Node node, String value) {
        assertThat(node.data().files("snapshot."))
                .filteredOn(file -> DataFiles.read(file).contains(value))
                .hasSize(3);
    }

    /** Counts on in fifty entries of the log, and returns the count. */
    private static long count() {
        Client client = cluster.leaderOf(COUNTER).connect();
        for (int i = 1; i < 50; i++) {
            client.call("INCR", COUNTER);
        }
        return client.call("INCR", COUNTER).number();
    }

    private static void setInEachGroup(String value) {
        for (String tag : List.of("{a}", "{b}", "{c}")) {
            Await.until(
                    tag + " is set",
                    () -> !cluster.leaderOf(tag).connect().attempt("SET", tag, value).isError());
        }
    }

    /** Takes about twenty entries off the end of group 0's log. */
    private static void shortenLog(Node node) {
        Path segment =
                node.data().files("log_").stream()
                        .filter(file -> DataFiles.read(file).lastIndexOf(COUNTER) > 2000)
                        .max(
                                Comparator.comparing(
                                        file -> Io.get(() -> Files.getLastModifiedTime(file))))
                        .orElseThrow();
        String bytes = DataFiles.read(segment);
        DataFiles.write(segment, bytes.substring(0, bytes.lastIndexOf(COUNTER) - 2000));
    }
}
