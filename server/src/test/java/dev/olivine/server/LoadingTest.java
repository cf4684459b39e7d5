package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.util.concurrent.TimeUnit.SECONDS;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** What clients get from a server whose start has not ended. */
class LoadingTest {
    private static final String LOADING = "-LOADING Olivine is loading the dataset in memory";
    private static final int KEYS = 50;

    private final MemoryDisk disk = new MemoryDisk(1);
    private final Stall stall = new Stall(disk, Duration.ofSeconds(60));
    private final CompletableFuture<Server> early = new CompletableFuture<>();
    private int port;

    @BeforeEach
    void storeData() throws IOException {
        port = TestServer.freePort();
        try (TestServer server = new TestServer(disk, "--appendonly", "no")) {
            Random random = new Random(1);
            byte[] value = new byte[30_000];
            for (int i = 0; i < KEYS; i++) {
                random.nextBytes(value);
                server.client.call("SET " + i + " " + HexFormat.of().formatHex(value));
            }
            assertThat(server.client.call("SAVE")).isEqualTo("+OK");
        }
    }

    @Test
    void commandsOnDataAreRefusedUntilTheStartHasEnded() throws Exception {
        FutureTask<Server> starting = startAndStall();
        try (InlineClient client = new InlineClient(port)) {
            assertThat(
                            client.pipeline(
                                    List.of(
                                            "PING",
                                            "GET 1",
                                            "DEL 1",
                                            "SAVE",
                                            "EVAL return 0",
                                            "REPLICAOF NO ONE",
                                            "CONFIG SET appendonly no")))
                    .containsOnly(LOADING);
            assertThat(client.pipeline(List.of("SELECT 0", "CONFIG SET timeout 100", "MULTI")))
                    .containsOnly("+OK");
            assertThat(client.call("DEL 1")).isEqualTo(LOADING);
            assertThat(client.call("EXEC")).startsWith("-EXECABORT");
            assertThat(client.call("INFO everything")).contains("\r\nloading:1\r\n");

            stall.succeeds.complete(true);
            try (Server _ = starting.get()) {
                assertThat(client.call("DBSIZE")).isEqualTo(":" + KEYS);
                assertThat(client.call("INFO")).contains("\r\nloading:0\r\n");
                assertThat(client.call("CONFIG SET appendonly no")).isEqualTo("+OK");
            }
        }
    }

    /** The log is not on yet, so it would never hear that the key has gone. */
    @Test
    void watchExpiresNothingUntilTheStartHasEnded() throws Exception {
        try (TestServer server = new TestServer(disk)) {
            server.client.call("SET visits 5 PX 100");
        }
        AtomicLong later = new AtomicLong(TestServer.START_MILLIS + 1000);
        FutureTask<Server> starting = startAndStall(later);
        try (InlineClient client = new InlineClient(port)) {
            assertThat(client.call("WATCH visits")).isEqualTo("+OK");

            stall.succeeds.complete(true);
            try (Server _ = starting.get()) {
                assertThat(client.call("INCR visits")).isEqualTo(":1");
            }
        }
        try (TestServer server = new TestServer(disk, later)) {
            assertThat(server.client.call("GET visits")).isEqualTo("1");
        }
    }

    @Test
    void aStartThatFailsClosesItsClients() throws Exception {
        FutureTask<Server> starting = startAndStall();
        try (InlineClient client = new InlineClient(port)) {
            assertThat(client.call("SUBSCRIBE news")).contains("subscribe");

            stall.succeeds.complete(false);

            assertThatThrownBy(starting::get).hasCauseInstanceOf(IOException.class);
            assertThatThrownBy(client::read).isInstanceOf(IOException.class);
        }
        assertThat(keysAfterRestart()).isEqualTo(":" + KEYS);
    }

    @Test
    void shutdownDuringTheStartSavesNothing() throws Exception {
        Path dump = TestServer.DIRECTORY.resolve("dump.rdb");
        Instant saved = disk.modified(dump);
        FutureTask<Server> starting = startAndStall();
        try (InlineClient operator = new InlineClient(port);
                InlineClient client = new InlineClient(port)) {
            operator.send(List.of("SHUTDOWN SAVE"));
            InlineClient.awaitThat("it stops", () -> early.join().isStopping());

            stall.succeeds.complete(true);
            try (Server _ = starting.get()) {
                assertThat(client.call("DEL 1")).isEqualTo(LOADING);
            }
        }
        assertThat(disk.modified(dump)).isEqualTo(saved);
        assertThat(keysAfterRestart()).isEqualTo(":" + KEYS);
    }

    private FutureTask<Server> startAndStall() throws Exception {
        return startAndStall(new AtomicLong(TestServer.START_MILLIS));
    }

    /** Starts a server, and holds it once it has loaded and is about to open its log. */
    private FutureTask<Server> startAndStall(AtomicLong nowMillis) throws Exception {
        stall.at("open", ".incr.aof");
        FutureTask<Server> starting =
                new FutureTask<>(
                        () ->
                                new TestServer(
                                                disk,
                                                nowMillis,
                                                early::complete,
                                                "--appendonly",
                                                "yes",
                                                "--port",
                                                "" + port)
                                        .server);
        Thread.ofPlatform().start(starting);
        stall.reached.get(30, SECONDS);
        return starting;
    }

    private String keysAfterRestart() throws IOException {
        try (TestServer server = new TestServer(disk.afterKill())) {
            return server.client.call("DBSIZE");
        }
    }
}
