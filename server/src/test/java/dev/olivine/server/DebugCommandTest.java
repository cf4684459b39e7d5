package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.keyspace.BusyScriptGate;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

class DebugCommandTest {
    private static final String DATA =
            """
            SET string hello
            SET expiring 12 EX 100000
            SETRANGE chunked 300000 x
            RPUSH list a 1 b
            SADD integers 1 2
            SADD set a 1
            HSET hash a 1 b x
            HEXPIRE hash 100000 FIELDS 1 a
            ZADD zset 0 a 1e7 b 1e8 c 0.1 d -inf e 1.5e-9 f
            XADD stream 1-1 a b
            XADD stream 18446744073709551615-5 c d e f
            XGROUP CREATE stream group 0
            SELECT 2
            DEBUG POPULATE 300 padded 100
            DEBUG POPULATE 20 cut 3
            DEBUG POPULATE 20
            SELECT 0
            """;

    /** What Valkey 9.1 gives for that data. */
    private static final String DIGEST = "+7ce1d76e16d132fbfe7166c1ac7d4dea8abdaa42";

    private static final String NO_DIGEST = "+" + "0".repeat(40);

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @Test
    void itIsOffUnlessTheServerStartsWithItOn() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.call("CONFIG SET enable-debug-command yes"))
                    .contains("immutable");
            assertThat(server.client.call("DEBUG POPULATE 1"))
                    .startsWith("-ERR DEBUG command not allowed");
            assertThat(server.client.call("DBSIZE")).isEqualTo(":0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "yes"})
    void theDigestIsValkeysAndPopulatedKeysOutliveAKill(String valuesOnDisk) throws IOException {
        try (TestServer server = start(disk, "--values-on-disk", valuesOnDisk)) {
            assertThat(server.client.call("DEBUG DIGEST")).isEqualTo(NO_DIGEST);
            fill(server);
            assertThat(server.client.call("DEBUG DIGEST")).isEqualTo(DIGEST);
            try (TestServer restarted = start(disk.afterKill(), "--values-on-disk", valuesOnDisk)) {
                assertThat(restarted.client.call("DEBUG DIGEST")).isEqualTo(DIGEST);
            }
        }
    }

    @Test
    void populatingSparesExistingKeysAndStopsAtTheMemoryLimit() throws IOException {
        try (TestServer server = start(disk, "--maxmemory", "1mb")) {
            assertThat(
                            server.client
                                    .pipeline(
                                            List.of(
                                                    "SET key:1 mine",
                                                    "DEBUG POPULATE 3",
                                                    "MGET key:1 key:2"))
                                    .getLast())
                    .isEqualTo(List.of("mine", "value:2"));
            assertThat(server.client.call("DEBUG POPULATE 100000000 big 1000")).startsWith("-OOM");
            assertThat(server.client.call("DEBUG POPULATE 1 huge 99999999999")).startsWith("-ERR");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RELOAD", "LOADAOF"})
    void aReloadKeepsTheDataAndTheWritesThatRaceWithIt(String reload) throws IOException {
        try (TestServer server = start(disk);
                InlineClient writer = server.newClient()) {
            fill(server);
            var before = server.client.state();
            server.client.call("SET counter 0");
            for (int round = 1; round <= 10; round++) {
                writer.send(Collections.nCopies(200, "INCR counter"));
                assertThat(server.client.call("DEBUG " + reload)).isEqualTo("+OK");
                for (int i = 1; i <= 200; i++) {
                    assertThat(writer.read()).isEqualTo(":" + ((round - 1) * 200 + i));
                }
            }
            assertThat(server.client.call("GETDEL counter")).isEqualTo("2000");
            assertThat(server.client.state()).isEqualTo(before);
            try (TestServer restarted = start(disk.afterKill())) {
                assertThat(restarted.client.call("DEBUG DIGEST")).isEqualTo(DIGEST);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RELOAD", "LOADAOF"})
    void aReloadMakesTheValuesAnew(String reload) throws IOException {
        try (TestServer server = start(disk)) {
            server.client.call("SET k v");
            now.addAndGet(7000);
            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "OBJECT IDLETIME k",
                                            "DEBUG " + reload,
                                            "OBJECT IDLETIME k")))
                    .containsExactly(":7", "+OK", ":0");
        }
    }

    @Test
    void aDamagedLogOrAFullDiskFailsTheReloadAndKeepsTheData() throws IOException {
        try (TestServer server = start(disk)) {
            fill(server);
            server.client.call("DEBUG LOADAOF");
            disk.damage(TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof"), "hello");
            assertThat(server.client.call("DEBUG LOADAOF")).startsWith("-ERR Cannot reload");
            Stall stall = new Stall(disk, Duration.ZERO);
            stall.at("write", "temp-dump.rdb");
            assertThat(server.client.call("DEBUG RELOAD")).contains("Cannot reload", "disk full");
            assertThat(server.client.call("DEBUG DIGEST")).isEqualTo(DIGEST);
        }
    }

    @Test
    void withoutActiveExpiryADueKeyStaysUntilItIsTouched() throws IOException {
        try (TestServer server = start(disk)) {
            InlineClient client = server.client;
            client.pipeline(
                    List.of("DEBUG SET-ACTIVE-EXPIRE 0", "SET a hello PX 10", "SET b 1 PX 10"));
            now.addAndGet(2000);

            assertThat(client.call("DEBUG OBJECT a"))
                    .contains(" encoding:embstr serializedlength:6 ")
                    .endsWith(" lru_seconds_idle:2");
            assertThat(client.pipeline(List.of("DBSIZE", "GET a", "DEBUG OBJECT a", "DBSIZE")))
                    .containsExactly(":2", "(nil)", "-ERR no such key", ":1");
            client.call("DEBUG SET-ACTIVE-EXPIRE 1");
            client.await("DBSIZE", ":0");
        }
    }

    @ParameterizedTest
    @CsvSource({"9, (nil)", "10, [+PONG]"})
    void swappingInAKeyFailsAWatchUnlessItIsDue(int passedMillis, String outcome)
            throws IOException {
        try (TestServer server = start(disk)) {
            InlineClient client = server.client;
            client.pipeline(List.of("DEBUG SET-ACTIVE-EXPIRE 0", "SET k v PX 10", "SELECT 1"));
            now.addAndGet(passedMillis);
            client.pipeline(List.of("WATCH k", "SWAPDB 0 1", "MULTI", "PING"));
            assertThat(client.call("EXEC")).isEqualTo(outcome);
        }
    }

    @Test
    void aSampleReplyHasTheFormOfTheClientsProtocol() throws IOException {
        try (TestServer server = start(disk)) {
            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "DEBUG PROTOCOL true",
                                            "DEBUG PROTOCOL double",
                                            "DEBUG ERROR \"A b\\r\\nc\"")))
                    .containsExactly(":1", "3.141", "-A b  c");
            server.client.send(List.of("HELLO 3", "DEBUG PROTOCOL true", "DEBUG PROTOCOL double"));
            while (!server.client.read().equals("#t")) {
                // This passes over the reply to HELLO.
            }
            assertThat(server.client.read()).isEqualTo(",3.141");
        }
    }

    @Test
    void aSleepHoldsUpEvenAPingAndEndsAsTheServerStops() throws IOException {
        try (TestServer server = start(disk);
                InlineClient pinger = server.newClient()) {
            BusyScriptGate gate = server.server.keyspace().busyScriptGate();
            server.client.send(List.of("DEBUG SLEEP 0.2"));
            InlineClient.awaitThat(
                    "it sleeps or has slept",
                    () -> gate.holdsRequests() || server.client.hasReply());
            assertThat(pinger.call("PING")).isEqualTo("+PONG");
            assertThat(gate.holdsRequests()).as("the sleep goes on").isFalse();

            pinger.send(List.of("DEBUG SLEEP 3600"));
            InlineClient.awaitThat("it sleeps again", gate::holdsRequests);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "segfault, DEBUG SEGFAULT is not supported",
        "SDSLEN k, DEBUG SDSLEN is not supported",
        "RELOAD NOSAVE, 'DEBUG RELOAD has no MERGE, NOFLUSH or NOSAVE'",
        "SLEEP nan, the sleep must be",
        "DIGEST k, unknown subcommand or wrong number of arguments for 'DIGEST'"
    })
    void whatItCannotDoIsRefusedByName(String arguments, String error) throws IOException {
        try (TestServer server = start(disk)) {
            assertThat(server.client.call("DEBUG " + arguments)).startsWith("-ERR " + error);
        }
    }

    @Test
    void aTransactionMayInspectButNotReload() throws IOException {
        try (TestServer server = start(disk)) {
            assertThat(
                            server.client
                                    .pipeline(
                                            List.of(
                                                    "MULTI",
                                                    "DEBUG DIGEST",
                                                    "DEBUG RELOAD",
                                                    "EXEC"))
                                    .getLast())
                    .isEqualTo(
                            List.of(
                                    NO_DIGEST,
                                    "-ERR DEBUG RELOAD is not allowed inside a transaction"));
        }
    }

    private TestServer start(MemoryDisk on, String... flags) throws IOException {
        String[] all = Arrays.copyOf(flags, flags.length + 1);
        all[flags.length] = "--enable-debug-command=local";
        return new TestServer(on, now, all);
    }

    private static void fill(TestServer server) throws IOException {
        server.client.pipeline(DATA.lines().toList());
    }
}
