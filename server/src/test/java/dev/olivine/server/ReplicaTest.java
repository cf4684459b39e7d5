package dev.olivine.server;

import static dev.olivine.server.FakePrimary.HISTORY;
import static dev.olivine.server.TestServer.START_MILLIS;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.frontend.embedded.ErrorReply;
import dev.olivine.server.frontend.embedded.LocalClient;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A replica whose link is up, and what becomes of it. */
class ReplicaTest {
    private static final String READ_ONLY =
            "-READONLY You can't write against a read only replica.";

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(START_MILLIS);
    private final String snapshot = FakePrimary.snapshotAfter(List.of("SET k 1"));
    private final FakePrimary primary = new FakePrimary();
    private final TestServer replica = new TestServer(disk, now, "--appendfsync", "no");
    private final InlineClient client = replica.client;

    ReplicaTest() throws IOException {}

    @BeforeEach
    void follow() throws IOException {
        client.call("SET old 1");
        primary.lead(client, snapshot);
    }

    @AfterEach
    void close() throws IOException {
        try (primary) {
            replica.close();
        }
    }

    @Test
    void itServesThePrimarysDataAndRefusesWrites() throws IOException {
        primary.replicate("INCR k");

        assertThat(
                        client.pipeline(
                                List.of("KEYS *", "GET k", "DEL k", "MULTI", "SET a 1", "DISCARD")))
                .containsExactly(List.of("k"), "2", READ_ONLY, "+OK", READ_ONLY, "+OK");
        assertThat(client.call("ROLE"))
                .isEqualTo(
                        "[slave, 127.0.0.1, :%d, connected, :%d]", primary.port(), primary.offset);
        assertThat(client.call("HELLO")).contains("role, replica");
        assertThat(client.call("CONFIG GET replicaof")).contains("127.0.0.1 " + primary.port());
        assertThat(client.call(primary.replicaOf())).startsWith("+OK Already connected");
    }

    @Test
    void pauseOfWritesHoldsBackOnlyThePrimarysWrites() throws IOException {
        client.call("CLIENT PAUSE 600000 WRITE");
        primary.replicate("PING", "SELECT 0", "MULTI", "PING", "EXEC");

        primary.stream("MULTI", "INCR k", "EXEC");
        client.await("INFO replication", "slave_read_repl_offset:" + primary.offset);
        assertThat(client.call("GET k")).isEqualTo("1");

        client.call("CLIENT UNPAUSE");
        primary.replicate();
        assertThat(client.call("GET k")).isEqualTo("2");
    }

    @Test
    void promotionDoesNotWaitForAWriteThatAPauseHoldsBack() throws IOException {
        client.call("CLIENT PAUSE 600000 WRITE");
        primary.stream("INCR k");
        client.await("INFO replication", "slave_read_repl_offset:" + primary.offset);

        assertThat(client.call("REPLICAOF NO ONE")).isEqualTo("+OK");

        client.call("CLIENT UNPAUSE");
        assertThat(client.call("GET k")).isEqualTo("1");
    }

    @Test
    void embeddedClientsMayReadAndNotWrite() {
        try (LocalClient local = replica.server.localClients().open()) {
            assertThat(local.execute(List.of("EXISTS".getBytes(UTF_8), "k".getBytes(UTF_8))))
                    .isEqualTo(1L);
            assertThat(local.execute(List.of("DEL".getBytes(UTF_8), "k".getBytes(UTF_8))))
                    .isEqualTo(new ErrorReply(READ_ONLY.substring(1)));
        }
    }

    @Test
    void scriptsMayReadAndNotWrite() throws IOException {
        assertThat(client.call("EVAL \"return redis.call('get','k')\" 0")).isEqualTo("1");
        assertThat(client.call("EVAL \"return redis.call('del','k')\" 0")).startsWith(READ_ONLY);
        assertThat(client.call("EVAL \"#!lua\\nreturn 1\" 0")).startsWith(READ_ONLY);
    }

    @Test
    void whatIsDueIsHiddenFromReadersAndThereForThePrimary() throws IOException {
        long soon = START_MILLIS + 10;
        primary.replicate(
                "PEXPIREAT k " + soon, "HSET h a 1", "HSETEX h FIELDS 1 f 5 PXAT " + soon);
        now.addAndGet(20);
        assertThat(client.pipeline(List.of("GET k", "KEYS k", "HGETALL h", "DBSIZE")))
                .containsExactly("(nil)", List.of(), List.of("a", "1"), ":2");

        primary.replicate("INCR k", "PERSIST k", "HINCRBY h f 1", "HPERSIST h FIELDS 1 f");

        assertThat(client.pipeline(List.of("GET k", "HGET h f"))).containsExactly("2", "6");
    }

    @Test
    void maxmemoryNeitherEvictsNorStopsTheStream() throws IOException {
        client.call("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1 replica-read-only no");
        primary.replicate("SET a 1", "SET b 1");

        assertThat(client.call("SET c 1")).startsWith("-OOM");
        assertThat(client.call("DBSIZE")).isEqualTo(":3");
    }

    @Test
    void transactionThatIsCutOffIsAskedForAgainFromItsStart() throws IOException {
        primary.replicate("SELECT 2");
        long whole = primary.offset;
        primary.stream("MULTI", "SELECT 1", "SET a 1");
        primary.hangUp();

        assertThat(primary.accept()).isEqualTo("PSYNC " + HISTORY + " " + (whole + 1));
        assertThat(client.state()).containsOnlyKeys("0/k");

        String successor = "b2".repeat(20);
        primary.write("+CONTINUE " + successor + "\r\n");
        primary.offset = whole;
        primary.replicate("MULTI", "SET a 1", "SET b 1", "EXEC");
        assertThat(client.state()).containsOnlyKeys("0/k", "2/a", "2/b");
        assertThat(client.call("INFO replication"))
                .contains("master_replid:" + successor, "replica_partial_syncs:1");
    }

    @Test
    void commandThatIsUnknownHaltsItBeforeItsTransaction() throws IOException {
        long before = primary.offset;
        primary.stream("MULTI", "INCR k", "JSON.SET doc $ secret", "EXEC", "INCR k");

        client.await("ROLE", "halted");
        assertThat(client.call("GET k")).isEqualTo("1");
        assertThat(client.call("INFO replication"))
                .contains(
                        "master_link_status:down",
                        "master_link_halted:1",
                        "JSON.SET (argument \"doc\")",
                        "slave_repl_offset:" + before)
                .doesNotContain("secret");

        client.call(primary.replicaOf());
        assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
    }

    @Test
    void primaryCannotAdministerIt() throws IOException {
        primary.stream("CONFIG SET requirepass x");

        client.await("ROLE", "halted");
        assertThat(client.call("CONFIG GET requirepass")).isEqualTo("[requirepass, ]");
    }

    @Test
    void thePrimarysWritesReachSubscribersWatchesAndBlockedReaders() throws IOException {
        try (InlineClient subscriber = replica.newClient();
                InlineClient reader = replica.newClient()) {
            client.pipeline(List.of("CONFIG SET notify-keyspace-events K$", "WATCH k"));
            subscriber.call("PSUBSCRIBE *");
            reader.send(List.of("XREAD BLOCK 0 STREAMS s $"));
            client.await("INFO clients", "blocked_clients:1");

            primary.replicate("SET k 2", "PUBLISH news hello", "XADD s 1-1 f v");

            assertThat(subscriber.read()).hasToString("[pmessage, *, __keyspace@0__:k, set]");
            assertThat(subscriber.read()).hasToString("[pmessage, *, news, hello]");
            assertThat(reader.read()).hasToString("[[s, [[1-1, [f, v]]]]]");
            assertThat(client.pipeline(List.of("MULTI", "EXEC"))).endsWith("(nil)");
        }
    }

    @Test
    void markedSnapshotReplacesTheDataAndWakesReaders() throws IOException {
        String next =
                FakePrimary.snapshotAfter(
                        List.of("XADD s 1-1 f " + "v".repeat(30_000), "SETRANGE big 150000 x"));
        String mark = "m".repeat(40);
        try (InlineClient reader = replica.newClient()) {
            reader.send(List.of("XREAD BLOCK 0 STREAMS s $"));
            client.await("INFO clients", "blocked_clients:1");
            client.call("WATCH k");
            primary.hangUp();
            primary.accept();
            primary.beginFullSync();
            primary.write("$EOF:" + mark + "\r\n" + next + mark.substring(0, 7));
            client.await("INFO replication", "master_sync_read_bytes:" + (next.length() - 32));
            primary.write(mark.substring(7) + "*1\r\n$4\r\nPING\r\n");
            primary.offset += 14;
            primary.replicate("SET a 1");

            assertThat(reader.read().toString()).startsWith("[[s, [[1-1");
        }
        assertThat(client.pipeline(List.of("MULTI", "EXEC", "EXISTS k", "EXISTS a big s")))
                .endsWith("(nil)", ":0", ":3");
    }

    @Test
    void requestForWhatIsAppliedStartsNoSync() throws IOException {
        client.call("CONFIG SET appendfsync no");
        long synced = primary.offset;
        primary.awaitMessage("FACK " + synced);

        primary.stream("SET a 1", "REPLCONF GETACK applied");
        primary.awaitMessage("ACK " + primary.offset);

        // A sync would be reported next. With none, the next is the acknowledgement of each second.
        assertThat(primary.awaitMessage("ACK")).endsWith(" FACK " + synced);
    }

    @Test
    void onlyWhatIsSyncedIsAcknowledgedAsSynced() throws IOException {
        primary.awaitMessage("FACK " + primary.offset);
        Stall stall = new Stall(disk, Duration.ofMinutes(1));
        stall.at("sync", ".aof");

        primary.stream("INCR k", "REPLCONF GETACK *");

        assertThat(primary.awaitMessage("ACK " + primary.offset))
                .endsWith("FACK " + FakePrimary.START_OFFSET);
        assertThat(valueAfter(disk.afterKill())).isEqualTo("2");
        stall.succeeds.complete(true);
        primary.awaitMessage("FACK " + primary.offset);
        assertThat(valueAfter(disk.afterPowerCut())).isEqualTo("2");
    }

    @Test
    void writeThatTheLogLosesIsNeverCountedAsApplied() throws IOException {
        disk.fault =
                (step, file) -> {
                    if (step.equals("write") && file.toString().endsWith(".aof")) {
                        throw new IOException("disk full");
                    }
                };
        primary.stream("INCR k");

        assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
        assertThat(client.call("GET k")).isEqualTo("1");
        disk.fault = (_, _) -> {};
    }

    @Test
    void silentPrimaryIsLeftAndStaleDataCanBeRefused() throws IOException {
        client.call("CONFIG SET repl-timeout 1 replica-serve-stale-data no");
        assertThat(client.call("GET k")).isEqualTo("1");
        primary.replicate("PING");

        client.await("INFO replication", "silent for longer than repl-timeout");

        assertThat(client.call("GET k")).startsWith("-MASTERDOWN");
        assertThat(client.call("REPLICAOF NO ONE")).isEqualTo("+OK");
        assertThat(client.call("INCR k")).isEqualTo(":2");
    }

    @Test
    void takingOverOutlastsAPowerCutAndAForgottenSetting() throws IOException {
        primary.stream("INCR k");
        client.await("GET k", "2");

        assertThat(client.call("REPLICAOF no one")).isEqualTo("+OK");

        try (TestServer restarted =
                new TestServer(
                        disk.afterPowerCut(), "--replicaof", "127.0.0.1", "" + primary.port())) {
            assertThat(restarted.client.call("INCR k")).isEqualTo(":3");
            assertThat(restarted.client.call("ROLE")).startsWith("[master");
        }
        client.call(primary.replicaOf());
        try (TestServer restarted =
                new TestServer(
                        disk.afterPowerCut(), "--replicaof", "127.0.0.1", "" + primary.port())) {
            assertThat(restarted.client.call("INCR k")).isEqualTo(READ_ONLY);
        }
    }

    @Test
    void takingOverAlsoOutlastsASettingThatNamesAnEarlierPrimary() throws IOException {
        try (FakePrimary successor = new FakePrimary()) {
            successor.lead(client, snapshot);
            client.call("REPLICAOF NO ONE");
        }

        try (TestServer restarted =
                new TestServer(
                        disk.afterPowerCut(), "--replicaof", "127.0.0.1", "" + primary.port())) {
            assertThat(restarted.client.call("INCR k")).isEqualTo(":2");
        }
    }

    @Test
    void thePrimarysTransactionMayBeLargerThanAClients() throws IOException {
        client.call("CONFIG SET client-query-buffer-limit 1mb");
        String append = "APPEND long " + "x".repeat(600_000);

        primary.replicate("MULTI", append, append, "EXEC");

        assertThat(client.call("STRLEN long")).isEqualTo(":1200000");
    }

    @Test
    void becomingAReplicaEndsWaitingPopsAndQueuedWrites() throws IOException {
        client.call("REPLICAOF NO ONE");
        try (InlineClient popper = replica.newClient();
                InlineClient writer = replica.newClient()) {
            popper.send(List.of("BLPOP jobs 0"));
            writer.pipeline(List.of("MULTI", "DEL k"));
            client.await("INFO clients", "blocked_clients:1");

            client.call(primary.replicaOf());

            assertThat(popper.read().toString()).startsWith("-UNBLOCKED");
            assertThat(writer.call("EXEC")).startsWith("-EXECABORT").contains("READONLY");
        }
    }

    @Test
    void writableReplicaLogsWhatItsClientsSaw() throws IOException {
        primary.replicate("SET k 5 PXAT 1");
        client.call("CONFIG SET replica-read-only no");

        assertThat(client.call("INCR k")).isEqualTo(":1");
        assertThat(valueAfter(disk.afterKill())).isEqualTo("1");
    }

    private static String valueAfter(MemoryDisk crash) throws IOException {
        try (TestServer restarted = new TestServer(crash)) {
            return restarted.client.call("GET k");
        }
    }
}
