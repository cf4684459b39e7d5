package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.commands.admin.ServerLifecycle.Saving;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** DUMP, RESTORE and MIGRATE between two servers in this JVM. */
class TransferTest {
    private final MemoryDisk sourceDisk = new MemoryDisk(1);
    private final MemoryDisk targetDisk = new MemoryDisk(2);
    private TestServer source;
    private TestServer target;

    @BeforeEach
    void start() throws IOException {
        source = new TestServer(sourceDisk);
        target = new TestServer(targetDisk);
    }

    @AfterEach
    void stop() throws IOException {
        source.close();
        target.close();
    }

    private static String quote(String bytes) {
        return InlineSyntax.quote(Bytes.of(bytes).array());
    }

    private String migrate(String rest) {
        return "MIGRATE 127.0.0.1 " + target.server.port() + " " + rest;
    }

    /** Holds the target's replies back until the result is completed. */
    private CompletableFuture<Boolean> stallTarget(CompletableFuture<Boolean> reached) {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        targetDisk.fault =
                (step, _) -> {
                    if (step.equals("write")) {
                        reached.complete(true);
                        released.join();
                    }
                };
        return released;
    }

    @Test
    void everyTypeMovesWithItsDeadlinesAndStaysMovedAfterACrash() throws IOException {
        source.client.pipeline(
                List.of(
                        "SET s v EX 100",
                        "RPUSH l a b",
                        "SADD t 1 x",
                        "ZADD z 1.5 a",
                        "HSET h a 1",
                        "HSETEX h EX 50 FIELDS 1 b 2",
                        "EXPIRE h 70"));
        var before = source.client.state();
        assertThat(source.client.call(migrate("\"\" 0 0 KEYS s l t z h s none"))).isEqualTo("+OK");
        assertThat(source.client.call(migrate("s 0 0"))).isEqualTo("+NOKEY");
        try (TestServer from = new TestServer(sourceDisk.afterKill());
                TestServer to = new TestServer(targetDisk.afterKill())) {
            assertThat(from.client.state()).isEmpty();
            assertThat(to.client.state()).isEqualTo(before);
        }
    }

    @Test
    void onlyWhatTheTargetTookIsDeleted() throws IOException {
        source.client.call("MSET a 1 b 2");
        target.client.pipeline(List.of("SET a taken", "CONFIG SET requirepass keys", "AUTH keys"));
        assertThat(source.client.call(migrate("b 0 0 AUTH wrong")))
                .contains("replied with error: WRONGPASS");
        assertThat(source.client.call(migrate("b 99 0 AUTH keys")))
                .contains("DB index is out of range");
        assertThat(target.client.call("EXISTS b")).isEqualTo(":0");
        assertThat(source.client.call(migrate("\"\" 0 0 AUTH2 default keys KEYS a b")))
                .contains("BUSYKEY");
        assertThat(source.client.call(migrate("a 0 0 COPY REPLACE AUTH keys"))).isEqualTo("+OK");
        assertThat(source.client.call("MGET a b")).isEqualTo("[1, (nil)]");
        assertThat(target.client.call("MGET a b")).isEqualTo("[1, 2]");
    }

    @Test
    void writesGoOnDuringAMigrationAndMoveWithTheirKeys() throws IOException {
        source.client.pipeline(List.of("RPUSH grows a", "SET goes 1", "SET stays 1"));
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> released = stallTarget(reached);
        source.client.send(List.of(migrate("\"\" 0 60000 KEYS grows goes stays")));
        reached.join();
        try (InlineClient other = source.newClient()) {
            assertThat(
                            other.pipeline(
                                    List.of(
                                            "RPUSH grows b",
                                            "DEL goes",
                                            migrate("stays 0 0 REPLACE"))))
                    .containsExactly(
                            ":2", ":1", "-TRYAGAIN another MIGRATE is moving one of these keys");
        } finally {
            released.complete(true);
        }
        assertThat(source.client.read()).isEqualTo("+OK");
        assertThat(source.client.call("DBSIZE")).isEqualTo(":0");
        assertThat(target.client.pipeline(List.of("LRANGE grows 0 -1", "MGET goes stays")))
                .hasToString("[[a, b], [(nil), 1]]");
    }

    @Test
    void aMigrationUnderWayDeletesNothingDuringAPause() throws IOException {
        source.client.call("SET k v");
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> released = stallTarget(reached);
        source.client.send(List.of(migrate("k 0 60000")));
        reached.join();
        try (InlineClient admin = source.newClient()) {
            admin.call("CLIENT PAUSE 600000 WRITE");
            released.complete(true);
            admin.await("INFO clients", "blocked_clients:1");
            assertThat(admin.pipeline(List.of("EXISTS k", "CLIENT UNPAUSE"))).startsWith(":1");
        }
        assertThat(source.client.read()).isEqualTo("+OK");
        assertThat(source.client.call("EXISTS k")).isEqualTo(":0");
    }

    @Test
    void aMigrationIsOneCallToThoseWhoWatch() throws IOException {
        source.client.pipeline(List.of("SET k v", "CONFIG SET slowlog-log-slower-than 0"));
        assertThat(source.client.call(migrate("k 0 60000"))).isEqualTo("+OK");
        assertThat(source.client.call("SLOWLOG GET")).containsOnlyOnce("MIGRATE");
        assertThat(source.client.call("INFO commandstats")).contains("migrate:calls=1,");
    }

    @Test
    void aTargetThatNeverReadsTimesOutAndInATransactionHasOneSecond() throws IOException {
        source.client.call("SETRANGE big 8000000 x");
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String migrate = "MIGRATE 127.0.0.1 " + silent.getLocalPort() + " big 0 ";
            source.client.send(List.of(migrate + 200));
            try (Socket accepted = silent.accept()) {
                accepted.getOutputStream().write(Bytes.of("+OK\r\n").array());
                assertThat(source.client.read()).asString().startsWith("-IOERR");
            }
            assertThat(
                            source.client
                                    .pipeline(
                                            List.of(
                                                    "MULTI",
                                                    migrate + Long.MAX_VALUE,
                                                    "EXISTS big",
                                                    "EXEC"))
                                    .getLast())
                    .hasToString("[-IOERR error or timeout reading to target instance, :1]");
        }
    }

    @Test
    void aHashWithFieldDeadlinesIsSentAgainHoweverTheTargetWordsItsError()
            throws IOException, ProtocolException {
        source.client.call("HSETEX h EX 1000 FIELDS 1 f v");
        List<String> payloads = new ArrayList<>();
        try (ServerSocket redis = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            source.client.send(List.of("MIGRATE 127.0.0.1 " + redis.getLocalPort() + " h 0 60000"));
            try (Socket accepted = redis.accept()) {
                RequestReader requests = RequestReader.forLog();
                for (String reply : List.of("+OK", "-ERR unknown type", "+OK")) {
                    Request request;
                    while ((request = requests.next()) == null) {
                        assertThat(requests.fill(accepted.getInputStream())).isPositive();
                    }
                    if (request.is(0, "RESTORE")) {
                        payloads.add(request.text(3, Integer.MAX_VALUE));
                    }
                    accepted.getOutputStream().write(Bytes.of(reply + "\r\n").array());
                }
                assertThat(source.client.read()).isEqualTo("+OK");
            }
        }
        assertThat(payloads).hasSize(2).doesNotHaveDuplicates();
        assertThat(source.client.call("EXISTS h")).isEqualTo(":0");
    }

    @Test
    void aSilentTargetDoesNotHoldUpAShutdown() throws IOException {
        MemoryDisk disk = new MemoryDisk(3);
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                TestServer stopping = new TestServer(disk)) {
            stopping.client.call("SET k v");
            stopping.client.send(
                    List.of("MIGRATE 127.0.0.1 " + silent.getLocalPort() + " k 0 3600000"));
            try (Socket _ = silent.accept()) {
                stopping.server.shutDown(Saving.NOSAVE, false, false);
                assertThat(stopping.client.read()).asString().startsWith("-IOERR");
            }
        }
        try (TestServer restarted = new TestServer(disk)) {
            assertThat(restarted.client.call("GET k")).isEqualTo("v");
        }
    }

    @Test
    void aMigrationEndsAfterAScriptThatBecameBusyMeanwhile() throws IOException {
        source.client.pipeline(List.of("SET k v", "CONFIG SET busy-reply-threshold 1"));
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> released = stallTarget(reached);
        source.client.send(List.of(migrate("k 0 60000")));
        reached.join();
        try (InlineClient runner = source.newClient();
                InlineClient other = source.newClient()) {
            runner.send(List.of("EVAL 'while true do end' 0"));
            other.await("PING", "-BUSY");
            released.complete(true);
            // Nothing shows that the source has the target's reply, so give it time to.
            for (int i = 0; i < 100; i++) {
                assertThat(target.client.call("GET k")).isEqualTo("v");
            }
            other.call("SCRIPT KILL");
        } finally {
            released.complete(true);
        }
        assertThat(source.client.read()).isEqualTo("+OK");
        assertThat(source.client.call("EXISTS k")).isEqualTo(":0");
    }

    @Test
    void aKeyThatIsMigratedOntoItselfSurvives() throws IOException {
        target.client.call("SET k v");
        assertThat(target.client.call(migrate("k 0 200 REPLACE"))).startsWith("-IOERR");
        assertThat(target.client.call("GET k")).isEqualTo("v");
    }

    @Test
    void restoreSetsTheUseThatIsTrackedAndGivesOneEvent() throws IOException {
        InlineClient client = source.client;
        client.pipeline(List.of("RPUSH k a b", "CONFIG SET notify-keyspace-events KA"));
        String payload = quote(client.call("DUMP k"));
        try (InlineClient listener = source.newClient()) {
            listener.call("SUBSCRIBE __keyspace@0__:k");
            assertThat(client.call("RESTORE k 5000 " + payload + " REPLACE IDLETIME 1000"))
                    .isEqualTo("+OK");
            assertThat(client.call("OBJECT IDLETIME k")).isEqualTo(":1000");
            client.call("RESTORE k 1 " + payload + " REPLACE ABSTTL");
            assertThat(List.of(listener.read(), listener.read()))
                    .asString()
                    .matches(".*:k, restore].*:k, del]]");
        }
        client.pipeline(
                List.of(
                        "CONFIG SET maxmemory-policy allkeys-lfu",
                        "RESTORE k 0 " + payload + " FREQ 100"));
        assertThat(client.call("OBJECT FREQ k")).isEqualTo(":100");
    }

    @Test
    void aPayloadThatIsBadBehindAGoodChecksumChangesNothing() throws IOException {
        source.client.call("SET k old");
        // A list that announces 2^31 elements and has one.
        String payload =
                quote(
                        Bytes.of(HexFormat.of().parseHex("01808000000001610b00c1b2e596847554bf"))
                                .toString());
        assertThat(source.client.call("RESTORE k 0 " + payload + " REPLACE"))
                .isEqualTo("-ERR Bad data format at offset 8: it ends too early");
        assertThat(source.client.call("GET k")).isEqualTo("old");
    }
}
