package dev.olivine.server;

import static dev.olivine.server.TestServer.START_MILLIS;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** What a primary sends its replicas, and what it makes of their acknowledgements. */
@ParameterizedClass(name = "{0} {1}")
@CsvSource({"--appendfsync,everysec", "--appendfsync,always", "--appendonly,no"})
class PrimaryTest {
    private static final String NO_REPLICAS = "-NOREPLICAS Not enough good replicas to write.";

    private final AtomicLong now = new AtomicLong(START_MILLIS);
    private final String flag;
    private final String value;
    private final TestServer primary;
    private final InlineClient client;

    PrimaryTest(String flag, String value) throws IOException {
        this.flag = flag;
        this.value = value;
        primary = new TestServer(new MemoryDisk(1), now, flag, value, "--shutdown-timeout", "0");
        client = primary.client;
    }

    @AfterEach
    void close() throws IOException {
        primary.close();
    }

    @Test
    void streamHoldsEffectsAndSelectsOnlyWhenTheDatabaseChanges() throws IOException {
        client.call("SET before 1");
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.call("SET k v PX 5");
            client.call("INCR n");
            client.pipeline(List.of("SELECT 11", "MULTI", "INCR a", "GET a", "INCR b", "EXEC"));
            now.addAndGet(10);
            assertThat(replica.read(10))
                    .containsExactly(
                            "SELECT 0",
                            "SET k v PXAT " + (START_MILLIS + 5),
                            "INCR n",
                            "SELECT 11",
                            "MULTI",
                            "INCR a",
                            "INCR b",
                            "EXEC",
                            "SELECT 0",
                            "DEL k");
            assertThat(client.call("INFO replication"))
                    .contains(
                            "master_replid:" + replica.id, "master_repl_offset:" + replica.offset);
        }
    }

    @Test
    void messagesFollowTheWritesOfTheirUnit() throws IOException {
        try (FakeReplica replica = FakeReplica.following(primary)) {
            client.call("EVAL \"redis.call('publish','c','m') return redis.call('INCR','n')\" 0");
            client.call("SPUBLISH s m");
            assertThat(replica.read(4))
                    .containsExactly("SELECT 0", "INCR n", "PUBLISH c m", "SPUBLISH s m");
        }
    }

    @Test
    void idleStreamIsPingedAndASilentReplicaIsDropped() throws IOException {
        client.call("CONFIG SET repl-ping-replica-period 1 repl-timeout 1");
        try (FakeReplica replica = FakeReplica.following(primary)) {
            assertThat(replica.next()).isEqualTo("PING");
            client.await("INFO replication", "connected_slaves:0");
        }
    }

    @Test
    void partialSyncIsGivenOnlyForAPositionOnThisStream() throws IOException {
        FakeReplica first = FakeReplica.following(primary);
        first.close();
        client.call("SET missed 1");
        try (FakeReplica back = new FakeReplica(primary, "capa psync2");
                FakeReplica ahead = new FakeReplica(primary);
                FakeReplica stranger = new FakeReplica(primary)) {
            assertThat(back.psync(first.id, first.offset)).isEqualTo("+CONTINUE " + first.id);
            assertThat(back.read(2)).containsExactly("SELECT 0", "SET missed 1");
            assertThat(ahead.psync(first.id, back.offset + 1000)).startsWith("+FULLRESYNC");
            assertThat(stranger.psync("f".repeat(40), first.offset)).startsWith("+FULLRESYNC");
        }
        assertThat(client.call("INFO stats"))
                .contains("sync_full:3", "sync_partial_ok:1", "sync_partial_err:2");
    }

    @Test
    void absentReplicaIsKeptOnlyTheBacklogsSize() throws IOException {
        client.call("CONFIG SET repl-backlog-size 1000");
        FakeReplica first = FakeReplica.following(primary);
        first.close();
        client.await("INFO replication", "connected_slaves:0");
        client.call("SET missed " + "x".repeat(1000));
        client.await("INFO replication", "repl_backlog_histlen:1000\r");
        try (FakeReplica back = new FakeReplica(primary)) {
            assertThat(back.psync(first.id, first.offset)).startsWith("+FULLRESYNC");
        }
    }

    @Test
    void stalledReplicaIsKeptMoreButIsDroppedAtItsLimit() throws IOException {
        client.call(
                "CONFIG SET repl-backlog-size 1000 client-output-buffer-limit 'replica 8mb 0 0'");
        List<String> megabyte = Collections.nCopies(20, "SET k " + "x".repeat(50_000));
        try (FakeReplica replica = FakeReplica.following(primary)) {
            for (int i = 0; i < 7; i++) {
                client.pipeline(megabyte);
            }
            assertThat(replica.read(1 + 7 * 20)).last().asString().startsWith("SET k xxx");
            InlineClient.awaitThat(
                    "the replica is dropped",
                    () -> {
                        client.pipeline(megabyte);
                        return client.call("INFO replication").contains("connected_slaves:0");
                    });
        }
        assertThat(client.call("INFO stats")).contains("output_buffer_limit_disconnections:1");
    }

    @Test
    void backlogGoesOnceNoReplicaHasComeForItsTtl() throws IOException {
        FakeReplica first = FakeReplica.following(primary);
        first.close();
        client.call("CONFIG SET repl-backlog-ttl 1");
        client.await("INFO replication", "repl_backlog_active:0");
        client.call("SET unseen 1");
        try (FakeReplica back = new FakeReplica(primary)) {
            assertThat(back.psync(first.id, first.offset)).startsWith("+FULLRESYNC");
        }
    }

    @Test
    void waitCountsAReplicaOnlyOnceItHasAcknowledgedTheWrite() throws IOException {
        try (FakeReplica replica = FakeReplica.following(primary);
                InlineClient reader = primary.newClient()) {
            assertThat(client.call("WAIT 1 0")).isEqualTo(":1");
            client.call("INCR n");
            assertThat(client.call("WAIT 1 1")).isEqualTo(":0");
            assertThat(reader.call("WAIT 1 0")).isEqualTo(":1");
            client.send(List.of("WAIT 1 0", "WAITAOF 0 1 1", "WAITAOF 0 1 0"));
            assertThat(replica.read(3))
                    .containsExactly("SELECT 0", "INCR n", "REPLCONF GETACK applied");
            replica.acknowledge();
            assertThat(client.read()).isEqualTo(":1");
            assertThat(client.read().toString()).endsWith(":0]");
            assertThat(replica.read(1)).containsExactly("REPLCONF GETACK *");
            replica.send("REPLCONF ACK " + replica.offset + " FACK " + replica.offset);
            assertThat(client.read().toString()).endsWith(":1]");
        }
    }

    @Test
    void stalledReplicaOfAStreamThatHasEndedIsNotCountedForTheNext() throws IOException {
        try (TestServer other = new TestServer(new MemoryDisk(2));
                FakeReplica stalled = FakeReplica.following(primary)) {
            List<String> large = Collections.nCopies(120, "SET k " + "x".repeat(50_000));
            client.pipeline(large.subList(0, 1));
            stalled.read(2);
            stalled.acknowledge();
            client.pipeline(large);
            client.call("REPLICAOF 127.0.0.1 " + other.server.port());
            client.await("ROLE", "connected");
            assertThat(client.pipeline(List.of("REPLICAOF NO ONE", "INCR n", "WAIT 1 1")))
                    .containsExactly("+OK", ":1", ":0");
            client.await("INFO replication", "connected_slaves:0");
        }
    }

    @Test
    void writesNeedEnoughGoodReplicas() throws IOException {
        client.pipeline(List.of("MULTI", "INCR n"));
        try (InlineClient admin = primary.newClient()) {
            admin.call("CONFIG SET min-replicas-to-write 1");
        }
        assertThat(client.call("EXEC")).startsWith("-EXECABORT").contains("NOREPLICAS");
        assertThat(client.pipeline(List.of("INCR n", "EXISTS n")))
                .containsExactly(NO_REPLICAS, ":0");
        assertThat(client.call("EVAL \"return redis.call('incr','n')\" 0")).startsWith(NO_REPLICAS);
        try (FakeReplica _ = FakeReplica.following(primary)) {
            client.await("INCR n", ":1");
            client.call("CONFIG SET min-replicas-max-lag 1");
            client.await("INCR n", NO_REPLICAS);
        }
    }

    @Test
    void replicasAreListedAsTheyAnnounceThemselves() throws IOException {
        try (FakeReplica replica =
                FakeReplica.following(primary, "listening-port 7001", "ip-address db.example")) {
            assertThat(client.call("ROLE")).endsWith("[[db.example, 7001, 0]]]");
            assertThat(client.call("INFO"))
                    .contains(
                            "slave0:ip=db.example,port=7001,state=online", "connected_clients:1\r");
            assertThat(client.call("CLIENT LIST TYPE replica")).contains("flags=S ");
            assertThat(client.call("CLIENT KILL TYPE normal")).isEqualTo(":0");
            assertThat(client.call("CLIENT KILL TYPE replica")).isEqualTo(":1");
            assertThatIOException().isThrownBy(replica::next);
        }
        assertThat(client.call("REPLCONF ip-address a,port=1")).startsWith("-ERR");
    }

    @Test
    void whatAReplicaCannotHoldIsRefusedByName() throws IOException {
        FakeReplica old = FakeReplica.following(primary, "version 8.1.0");
        try (old) {
            client.call("HSET h f v");
            client.call("HPEXPIRE h 1000 FIELDS 1 f");
            assertThat(old.read(2)).containsExactly("SELECT 0", "HSET h f v");
            assertThatIOException().isThrownBy(() -> old.read(1));
        }
        try (FakeReplica back = new FakeReplica(primary, "version 8.1.0");
                FakeReplica current = new FakeReplica(primary, "version 9.1.0")) {
            assertThat(back.psync(old.id, old.offset))
                    .startsWith("-NOMASTERLINK")
                    .contains("hash fields with a TTL", "Valkey before 9");
            assertThat(current.psync(old.id, old.offset)).isEqualTo("+CONTINUE");
        }
    }

    @Test
    void shutdownWaitsUntilReplicasHaveEveryWrite() throws Exception {
        TestServer stopping =
                new TestServer(new MemoryDisk(2), flag, value, "--shutdown-timeout", "60");
        try (FakeReplica replica = FakeReplica.following(stopping);
                InlineClient writer = stopping.newClient()) {
            writer.pipeline(List.of("WAIT 1 0", "INCR n"));
            FutureTask<Boolean> closing = stopping.closeInBackground();
            assertThatIOException().isThrownBy(writer::read);
            assertThat(replica.read(2)).containsExactly("SELECT 0", "INCR n");
            assertThat(closing).isNotDone();
            replica.acknowledge();
            closing.get();
        }
    }
}
