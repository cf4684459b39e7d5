package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;

/** What a replica serves and keeps once it has halted, and how it is promoted. */
class HaltedReplicaTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final String snapshot = FakePrimary.snapshotAfter(List.of("SET k 1"));
    private final FakePrimary primary = new FakePrimary();

    HaltedReplicaTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        primary.close();
    }

    @ParameterizedTest
    @CsvSource({
        "yes, SELECT 20, out of range",
        "no, SELECT 20, out of range",
        "yes, SWAPDB 0 20, out of range",
        "yes, LPUSH k x, WRONGTYPE",
        "no, SET k 2 NEWOPTION, syntax error"
    })
    void transactionThatFailsIsNeitherServedNorKept(String appendonly, String failing, String error)
            throws IOException {
        String[] flags = {"--appendonly", appendonly};
        try (TestServer replica = new TestServer(disk, flags)) {
            primary.lead(replica.client, snapshot);
            primary.replicate("MULTI", "INCR k", "SET whole 1", "EXEC");
            long offset = primary.offset;
            primary.stream("MULTI", "INCR k", "SET part 1", failing, "FLUSHDB", "SET a 1", "EXEC");

            replica.client.await("ROLE", "halted");
            assertThat(replica.client.call("MGET k whole part a"))
                    .isEqualTo("[2, 1, (nil), (nil)]");
            assertThat(replica.client.call("INFO replication"))
                    .contains(error, "slave_repl_offset:" + offset);
        }
        try (TestServer restarted = new TestServer(disk, flags)) {
            assertThat(restarted.client.call("MGET k whole part a"))
                    .isEqualTo("[2, 1, (nil), (nil)]");
        }
    }

    @Test
    void subscribersAndBlockedReadersNeverHearOfAFailedTransaction() throws IOException {
        try (TestServer replica = new TestServer(disk, "--notify-keyspace-events", "KA");
                InlineClient subscriber = replica.newClient();
                InlineClient reader = replica.newClient()) {
            primary.lead(replica.client, snapshot);
            subscriber.call("PSUBSCRIBE *");
            reader.send(List.of("XREAD BLOCK 0 STREAMS s $"));
            replica.client.await("INFO clients", "blocked_clients:1");

            primary.stream("MULTI", "XADD s 1-1 f v", "PUBLISH news part", "SELECT 20", "EXEC");
            replica.client.await("ROLE", "halted");

            replica.client.call("PUBLISH news later");
            assertThat(subscriber.read()).hasToString("[pmessage, *, news, later]");
            assertThat(replica.client.call("INFO clients")).contains("blocked_clients:1");
        }
    }

    @Test
    void promotionNeedsForceAndThenLasts() throws IOException {
        try (TestServer replica = halted()) {
            assertNeedsForce(replica.client);
            assertThat(replica.client.call("REPLICAOF NO ONE PLEASE")).contains("syntax");
            assertThat(replica.client.call(primary.replicaOf() + " FORCE")).contains("syntax");

            assertThat(replica.client.call("REPLICAOF NO ONE FORCE")).isEqualTo("+OK");
            assertTakesWrites(disk.afterPowerCut());
            assertThat(replica.client.call("INCR k")).isEqualTo(":2");
        }
    }

    @Test
    void restartWithNoPrimaryInItsSettingsDoesNotPromoteIt() throws IOException {
        try (var _ = halted();
                TestServer restarted = new TestServer(disk.afterPowerCut())) {
            assertThat(restarted.client.call("ROLE"))
                    .isEqualTo("[slave, 127.0.0.1, :%d, halted, :-1]", primary.port());
            assertNeedsForce(restarted.client);
            assertThat(restarted.client.pipeline(List.of("REPLICAOF NO ONE FORCE", "INCR k")))
                    .containsExactly("+OK", ":2");
        }
    }

    @Test
    void onlyAFullSyncLiftsTheNeedForForce() throws IOException {
        halted().close();
        try (TestServer restarted =
                new TestServer(disk, "--replicaof", "127.0.0.1", "" + primary.port())) {
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
            assertNeedsForce(restarted.client);

            primary.sendSnapshot(snapshot);
            restarted.client.await("ROLE", "connected");

            assertTakesWrites(disk.afterPowerCut());
            assertThat(restarted.client.call("REPLICAOF NO ONE")).isEqualTo("+OK");
        }
    }

    private TestServer halted() throws IOException {
        TestServer replica = new TestServer(disk);
        primary.lead(replica.client, snapshot);
        primary.stream("JSON.SET doc $ 1");
        replica.client.await("ROLE", "halted");
        return replica;
    }

    private static void assertNeedsForce(InlineClient client) throws IOException {
        assertThat(client.call("REPLICAOF NO ONE")).startsWith("-ERR").contains("NO ONE FORCE");
        assertThat(client.call("INCR k")).startsWith("-READONLY");
    }

    private static void assertTakesWrites(MemoryDisk crashed) throws IOException {
        try (TestServer restarted = new TestServer(crashed)) {
            assertThat(restarted.client.call("INCR k")).isEqualTo(":2");
        }
    }
}
