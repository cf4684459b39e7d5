package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A backlog on disk, through crashes, damage and failed writes. */
class BacklogRecoveryTest {
    private static final Path BACKLOG = TestServer.DIRECTORY.resolve("olivine.backlog");

    /** So many of these fill the ring twice, and the oldest are then only in a segment. */
    private static final List<String> LARGE_WRITES =
            IntStream.range(0, 80).mapToObj(i -> "SET k" + i + " " + "x".repeat(50_000)).toList();

    private final MemoryDisk disk = MemoryDisk.mappingWholeFiles(1);
    private final TestServer primary = start(disk);
    private final InlineClient client = primary.client;
    private final FakeReplica away = FakeReplica.following(primary);

    BacklogRecoveryTest() throws IOException {
        away.close();
    }

    @AfterEach
    void close() throws IOException {
        disk.fault = (_, _) -> {};
        primary.close();
    }

    @Test
    void absentReplicaGoesOnAfterARewriteAndTwoKills() throws IOException {
        client.pipeline(LARGE_WRITES);
        client.call("BGREWRITEAOF");
        client.awaitRewrite();
        client.call("INCR first");
        assertThat(client.call("INFO memory")).contains("mem_replication_backlog:0\r");
        MemoryDisk once = disk.afterKill();
        MemoryDisk twice;
        try (TestServer restarted = start(once)) {
            restarted.client.call("INCR second");
            twice = once.afterKill();
        }
        try (TestServer restarted = start(twice);
                FakeReplica back = new FakeReplica(restarted, "capa psync2")) {
            assertThat(back.psync(away.id, away.offset)).startsWith("+CONTINUE");
            assertThat(back.id).isNotEqualTo(away.id);
            assertThat(back.read(1 + LARGE_WRITES.size() + 3))
                    .endsWith("INCR first", "SELECT 0", "INCR second");
        }
    }

    @Test
    void replicaThatHasHadMessagesIsStillInStepAfterAKill() throws IOException {
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.call("PUBLISH news secret");
            replica.read(1);
            MemoryDisk crash = disk.afterKill();
            try (TestServer restarted = start(crash);
                    FakeReplica back = new FakeReplica(restarted)) {
                assertThat(back.psync(replica.id, replica.offset)).isEqualTo("+CONTINUE");
            }
            assertThat(filesHolding(crash, "secret")).allMatch(file -> file.startsWith(BACKLOG));
        }
    }

    @Test
    void replicaNeverGoesOnFromWritesThatAPowerCutHasTaken() throws IOException {
        client.call("CONFIG SET appendfsync no");
        try (FakeReplica replica = FakeReplica.following(primary)) {
            for (int i = 0; i < 50; i++) {
                client.call("RPUSH list " + "x".repeat(100));
            }
            replica.read(51);
            Set<String> answers = new HashSet<>();
            for (MemoryDisk crash : disk.afterCrashes()) {
                try (TestServer restarted = start(crash);
                        FakeReplica back = new FakeReplica(restarted)) {
                    boolean isWhole = restarted.client.call("LLEN list").equals(":50");
                    restarted.client.pipeline(Collections.nCopies(99, "SET a " + "y".repeat(99)));
                    String answer = back.psync(replica.id, replica.offset).split(" ", -1)[0];
                    assertThat(answer).isEqualTo(isWhole ? "+CONTINUE" : "+FULLRESYNC");
                    answers.add(answer);
                }
            }
            assertThat(answers).hasSize(2);
        }
    }

    @Test
    void damagedBlockIsNeverSentAndCostsOneFullSync() throws IOException {
        client.call("SET early damage-me");
        client.pipeline(LARGE_WRITES);
        disk.damage(BACKLOG.resolve("0.segment"), "damage-me");
        try (FakeReplica back = new FakeReplica(primary);
                FakeReplica again = new FakeReplica(primary)) {
            assertThat(back.psync(away.id, away.offset)).isEqualTo("+CONTINUE");
            assertThatIOException().isThrownBy(back::next);
            assertThat(again.psync(away.id, away.offset)).startsWith("+FULLRESYNC");
        }
    }

    @Test
    void backlogThatCannotBeWrittenStopsNeitherWritesNorAReplicaThatKeepsUp() throws IOException {
        disk.fault = failing("write", ".segment");
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.call("INCR n");
            replica.read(2);
            for (String write : LARGE_WRITES) {
                assertThat(client.call(write)).isEqualTo("+OK");
                assertThat(write).startsWith(replica.read(1).getFirst());
            }
        }
    }

    @Test
    void writeThatTheLogLosesIsNeverSent() throws IOException {
        client.call("CONFIG SET appendfsync always");
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.call("INCR kept");
            disk.fault = failing("write", ".aof");
            assertThat(client.pipeline(List.of("SELECT 1", "INCR lost")).getLast().toString())
                    .startsWith("-MISCONF");
            disk.fault = (_, _) -> {};
            client.await("INCR later", ":1");
            assertThat(replica.read(4))
                    .containsExactly("SELECT 0", "INCR kept", "SELECT 1", "INCR later");
        }
    }

    @Test
    void snapshotIsNotPlacedAfterAMessageThatTheLogLoses() throws IOException {
        client.call("CONFIG SET appendfsync always");
        CompletableFuture<Boolean> writing = new CompletableFuture<>();
        CompletableFuture<Boolean> mayFail = new CompletableFuture<>();
        disk.fault =
                (step, file) -> {
                    if (step.equals("write") && file.toString().endsWith(".aof")) {
                        writing.complete(true);
                        mayFail.join();
                        throw new IOException("disk full");
                    }
                };
        try (FakeReplica replica = new FakeReplica(primary)) {
            client.send(List.of("PUBLISH news lost"));
            writing.join();
            replica.send("PSYNC ? -1");
            replica.awaitAnyByte();
            mayFail.complete(true);
            assertThat(replica.readLine()).startsWith("-NOMASTERLINK Cannot take a snapshot");
        } finally {
            mayFail.complete(true);
        }
    }

    @Test
    void flushedDataLeavesTheBacklogWithTheLog() throws IOException {
        client.call("SET k secret");
        client.pipeline(LARGE_WRITES);
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.pipeline(List.of("FLUSHALL", "BGREWRITEAOF"));
            client.awaitRewrite();
            assertThat(filesHolding(disk, "secret")).isEmpty();
            client.call("INCR n");
            assertThat(replica.read(3)).containsExactly("SELECT 0", "FLUSHALL", "INCR n");
        }
    }

    @Test
    void backlogFollowsTheLogToMemoryAndBackWithoutLosingItsReplica() throws IOException {
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.pipeline(List.of("INCR a", "CONFIG SET appendonly no", "INCR b"));
            assertThat(disk.list(BACKLOG)).isEmpty();
            client.pipeline(List.of("CONFIG SET appendonly yes", "INCR c"));
            assertThat(replica.read(4)).containsExactly("SELECT 0", "INCR a", "INCR b", "INCR c");
            try (TestServer restarted = start(disk.afterKill());
                    FakeReplica back = new FakeReplica(restarted)) {
                assertThat(back.psync(replica.id, replica.offset)).isEqualTo("+CONTINUE");
            }
        }
    }

    @Test
    void valueThatLooksLikeAPositionIsNotTakenForOne() throws IOException {
        MemoryDisk other = new MemoryDisk(2);
        String forged = "\\r\\n#R:" + away.id + ":" + "0".repeat(16) + ":" + "0".repeat(8);
        try (TestServer lone = start(other)) {
            assertThat(lone.client.call("SET k \"" + forged + "\"")).isEqualTo("+OK");
        }
        try (TestServer restarted = start(other)) {
            assertThat(restarted.client.call("INFO replication")).doesNotContain(away.id);
        }
    }

    private static TestServer start(MemoryDisk disk) throws IOException {
        return new TestServer(disk, "--shutdown-timeout", "0");
    }

    private static MemoryDisk.Fault failing(String failedStep, String fileEnding) {
        return (step, file) -> {
            if (step.equals(failedStep) && file.toString().endsWith(fileEnding)) {
                throw new IOException("disk full");
            }
        };
    }

    private static List<Path> filesHolding(MemoryDisk disk, String text) {
        return disk.contents().entrySet().stream()
                .filter(file -> file.getValue().contains(text))
                .map(Map.Entry::getKey)
                .toList();
    }
}
