package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Two or three servers that follow one another, and change their roles. */
class FailoverTest {
    private final MemoryDisk replicaDisk = MemoryDisk.mappingWholeFiles(2);
    private final Deque<TestServer> running = new ArrayDeque<>();
    private final TestServer first = start(new MemoryDisk(1));
    private final TestServer second = startFollowing(first, replicaDisk);

    FailoverTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        for (TestServer server : running) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "yes"})
    void replicaThatCrashesAppliesEachWriteOnce(String valuesOnDisk) throws IOException {
        MemoryDisk disk = MemoryDisk.mappingWholeFiles(3);
        String[] flags = {"--values-on-disk", valuesOnDisk, "--maxmemory", "64kb"};
        startFollowing(first, disk, flags);
        RandomCommands commands =
                new RandomCommands(
                        new Random(7),
                        new AtomicLong(TestServer.START_MILLIS),
                        RandomCommands.LONG_VALUES);
        List<MemoryDisk> crashes = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            first.client.pipeline(
                    Stream.generate(() -> commands.next(false))
                            .limit(8)
                            .flatMap(List::stream)
                            .toList());
            crashes.add(disk.afterKill());
            crashes.add(disk.afterPowerCut());
        }
        for (MemoryDisk crash : crashes) {
            TestServer restarted = startFollowing(first, crash, flags);
            awaitSameData(first, restarted);
            assertThat(restarted.client.call("INFO replication")).contains("replica_full_syncs:0");
        }
    }

    @Test
    void failoverLosesNoWriteAndNeedsNoFullSync() throws IOException {
        TestServer sibling = startFollowing(first, new MemoryDisk(3));
        TestServer chained = startFollowing(second, new MemoryDisk(4));
        second.client.call("CLIENT PAUSE 60000 WRITE");
        first.client.pipeline(List.of("SELECT 1", "INCR n"));
        assertThat(first.client.call("FAILOVER TO " + address(second))).isEqualTo("+OK");
        try (InlineClient writer = first.newClient()) {
            writer.call("CLIENT CAPA redirect");
            writer.send(List.of("INCR held"));
            first.client.await("INFO clients", "blocked_clients:1");
            assertThat(first.client.pipeline(List.of("CLIENT UNPAUSE", "REPLICAOF NO ONE")))
                    .containsExactly("+OK", "-ERR REPLICAOF not allowed while failing over.");
            assertThat(first.client.call("INFO")).contains("failover_state:waiting-for-sync");
            second.client.call("CLIENT UNPAUSE");
            assertThat(writer.read()).isEqualTo("-REDIRECT 127.0.0.1:" + second.server.port());
        }
        assertThat(second.client.pipeline(List.of("SELECT 1", "INCR n"))).endsWith(":2");
        for (TestServer replica : List.of(first, sibling, chained)) {
            awaitSameData(second, replica);
        }
        assertThat(first.client.call("INFO")).contains("replica_full_syncs:0", "sync_full:2");
        assertThat(second.client.call("INFO stats")).contains("sync_full:1");
    }

    @Test
    void failoverThatIsAbortedOrTimesOutLetsWritesGoOn() throws IOException {
        second.client.call("CLIENT PAUSE 60000 WRITE");
        assertThat(
                        first.client.pipeline(
                                List.of(
                                        "INCR n",
                                        "FAILOVER",
                                        "FAILOVER ABORT",
                                        "INCR n",
                                        "FAILOVER TIMEOUT 20",
                                        "INCR n")))
                .containsExactly(":1", "+OK", "+OK", ":2", "+OK", ":3");
        assertThat(second.client.call("ROLE")).startsWith("[slave");
    }

    @Test
    void oldPrimaryWithWritesThatItsSuccessorLacksGetsAFullSync() throws IOException {
        second.client.call("REPLICAOF NO ONE");
        first.client.call("SET stray 1");
        second.client.pipeline(List.of("SET other 1", "SET more 1"));
        first.client.call("REPLICAOF " + address(second));
        awaitSameData(second, first);
        assertThat(first.client.call("INFO replication")).contains("replica_full_syncs:1");
    }

    @Test
    void fullSyncOfAReplicaIsPassedOnToItsOwn() throws IOException {
        TestServer chained = startFollowing(second, new MemoryDisk(3));
        TestServer other = start(new MemoryDisk(4));
        other.client.pipeline(List.of("SELECT 2", "INCR n"));
        second.client.call("REPLICAOF " + address(other));
        awaitSameData(other, second);
        other.client.pipeline(List.of("SELECT 2", "INCR n"));
        TestServer late = startFollowing(second, new MemoryDisk(5));
        other.client.call("INCR n");
        awaitSameData(other, chained);
        awaitSameData(other, late);
    }

    @Test
    void replicaThatStopsLetsItsOwnReplicasCatchUp() throws Exception {
        TestServer middle = startFollowing(first, new MemoryDisk(3));
        running.remove(middle);
        try (FakeReplica chained = FakeReplica.following(middle);
                InlineClient reader = middle.newClient()) {
            first.client.call("INCR n");
            reader.await("GET n", "1");
            FutureTask<Boolean> closing = middle.closeInBackground();
            assertThatIOException().isThrownBy(reader::read);
            chained.read(2);
            assertThat(closing).isNotDone();
            chained.acknowledge();
            closing.get();
        }
    }

    @Test
    void roleChangesInsideATransaction() throws IOException {
        List<String> promotion =
                List.of("MULTI", "SLAVEOF NO ONE", "CONFIG GET replicaof", "EXEC", "INCR n");
        assertThat(second.client.pipeline(promotion))
                .endsWith(List.of("+OK", List.of("replicaof", "")), ":1");
        List<String> demotion = List.of("MULTI", "SLAVEOF " + address(second), "EXEC", "INCR n");
        assertThat(first.client.pipeline(demotion).getLast().toString()).startsWith("-READONLY");
        awaitSameData(second, first);
    }

    @Test
    void failoverInsideATransactionStartsAsThatEnds() throws IOException {
        assertThat(first.client.pipeline(List.of("MULTI", "FAILOVER", "INCR n", "EXEC")))
                .endsWith(List.of("+OK", ":1"));
        first.client.await("ROLE", "connected");
        assertThat(second.client.call("INCR n")).isEqualTo(":2");
    }

    @Test
    void transactionCannotBothFailOverAndFollow() throws IOException {
        second.client.call("CLIENT PAUSE 60000 WRITE");
        String follow = "REPLICAOF " + address(second);
        assertThat(first.client.pipeline(List.of("MULTI", "INCR n", "FAILOVER", follow, "EXEC")))
                .last()
                .asString()
                .endsWith("the role is unchanged: a failover is in progress");
        assertThat(first.client.pipeline(List.of("FAILOVER ABORT", "INCR n"))).endsWith(":2");
        second.client.call("CLIENT UNPAUSE");
    }

    @Test
    void replicaWithWritesOfItsOwnGivesFullSyncsOnceItTakesOver() throws IOException {
        TestServer chained = startFollowing(second, new MemoryDisk(3));
        second.client.pipeline(List.of("CONFIG SET replica-read-only no", "SET local 1"));
        first.client.call("FAILOVER");
        first.client.await("ROLE", "connected");
        awaitSameData(second, first);
        awaitSameData(second, chained);
    }

    @Test
    void formerPrimaryThatAskedForTheDataButNeverLoadedItIsStillNotFollowed() throws IOException {
        second.client.call("REPLICAOF NO ONE");
        second.client.call("SET later 1");
        try (FakeReplica old = new FakeReplica(second, "listening-port " + first.server.port())) {
            assertThat(old.psync("?", -1)).startsWith("+FULLRESYNC");
        }
        TestServer restarted = start(replicaDisk.afterKill(), "--replicaof", address(first));
        assertThat(restarted.client.call("ROLE")).startsWith("[master");
    }

    @Test
    void promotionThatFailsInsideATransactionIsReportedAndUndone() throws IOException {
        replicaDisk.fault =
                (_, file) -> {
                    if (file.toString().endsWith("former-primaries")) {
                        throw new IOException("disk full");
                    }
                };
        assertThat(second.client.pipeline(List.of("MULTI", "SLAVEOF NO ONE", "EXEC")).getLast())
                .asString()
                .startsWith("-ERR The transaction has run, but the role is unchanged");
        assertThat(second.client.call("CONFIG GET replicaof")).contains(address(first));
    }

    @Test
    void formerPrimaryMayBeFollowedAgainOnceItHasBeenAReplica() throws IOException {
        first.client.call("FAILOVER");
        first.client.await("ROLE", "connected");
        first.client.call("REPLICAOF NO ONE");
        first.client.call("SET later 1");
        awaitSameData(first, startFollowing(first, replicaDisk.afterKill()));
    }

    @Test
    void replicaRedirectsOnlyTheClientsThatAskForIt() throws IOException {
        String redirect = "-REDIRECT 127.0.0.1:" + first.server.port();
        List<String> commands =
                List.of("GET k", "CLIENT CAPA redirect", "GET k", "READONLY", "GET k", "DEL k");
        assertThat(second.client.pipeline(commands))
                .containsExactly("(nil)", "+OK", redirect, "+OK", "(nil)", redirect);
        assertThat(second.client.call("CLIENT LIST CAPA r")).hasLineCount(1);
    }

    @Test
    void linkToThePrimaryIsAClientThatCanBeKilled() throws IOException {
        second.client.await("CLIENT LIST TYPE master", "flags=M ");
        assertThat(second.client.call("CLIENT KILL TYPE master")).isEqualTo(":1");
        second.client.await("INFO replication", "replica_partial_syncs:1");
    }

    private TestServer start(MemoryDisk disk, String... flags) throws IOException {
        running.push(new TestServer(disk, flags));
        return running.getFirst();
    }

    private TestServer startFollowing(TestServer primary, MemoryDisk disk, String... flags)
            throws IOException {
        Stream<String> following = Stream.of("--replicaof", address(primary));
        TestServer replica =
                start(disk, Stream.concat(following, Stream.of(flags)).toArray(String[]::new));
        replica.client.await("ROLE", "connected");
        return replica;
    }

    private static String address(TestServer server) {
        return "127.0.0.1 " + server.server.port();
    }

    private static void awaitSameData(TestServer primary, TestServer replica) throws IOException {
        try (InlineClient source = primary.newClient()) {
            InlineClient.awaitThat(
                    "the replica has caught up",
                    () -> streamEnd(source).equals(streamEnd(replica.client)));
            replica.client.await("ROLE", "connected");
            assertThat(replica.client.state()).isEqualTo(source.state());
        }
    }

    private static List<String> streamEnd(InlineClient client) throws IOException {
        return client.call("INFO replication")
                .lines()
                .filter(line -> line.matches("master_(replid|repl_offset):.*"))
                .toList();
    }
}
