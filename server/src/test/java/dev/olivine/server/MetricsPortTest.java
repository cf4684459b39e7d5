package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.olivine.server.commands.admin.ServerLifecycle.Saving;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

class MetricsPortTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final MemoryDisk disk = new MemoryDisk(1);
    private int port;

    @BeforeEach
    void pickPort() throws IOException {
        port = TestServer.freePort();
    }

    @Test
    void metricsShowCommandsKeysTheLogAndTheCollector() throws IOException {
        try (TestServer server = start()) {
            server.client.pipeline(List.of("SET a 1 EX 9", "SET b 2", "LPOP a", "GET"));
            System.gc();
            for (int tries = 0; get("/metrics").contains("gc_pause_seconds_count 0\n"); tries++) {
                assertThat(tries).isLessThan(10_000);
                LockSupport.parkNanos(2_000_000);
            }
            assertThat(get("/metrics"))
                    .startsWith("HTTP/1.1 200")
                    .contains(
                            "\nolivine_ready 1.0\n",
                            "\nolivine_commands_total{command=\"set\"} 2.0\n",
                            "\nolivine_commands_failed_total{command=\"lpop\"} 1.0\n",
                            "\nolivine_commands_rejected_total{command=\"get\"} 1.0\n",
                            "\nolivine_command_seconds_bucket{command=\"set\",le=\"+Inf\"} 2\n",
                            "\nolivine_errors_total{code=\"WRONGTYPE\"} 1.0\n",
                            "\nolivine_keys{db=\"0\"} 2.0\n",
                            "\nolivine_expiring_keys{db=\"0\"} 1.0\n",
                            "\nolivine_connections_received_total 1.0\n",
                            "\nolivine_aof_last_write_ok 1.0\n",
                            "\nolivine_aof_queue_bytes 0.0\n",
                            "\njvm_memory_used_bytes{area=\"heap\"} ")
                    .containsPattern("\nolivine_aof_fsync_seconds_count [1-9]")
                    .containsPattern("\nolivine_gc_pause_seconds_count [1-9]");
            assertThat(get("/")).startsWith("HTTP/1.1 404");
        }
    }

    @Test
    void theQueueShowsWhatAStalledDiskHasYetToTake() throws Exception {
        try (TestServer server = start()) {
            Stall stall = new Stall(disk, Duration.ofSeconds(30));
            stall.at("write", ".incr.aof");
            server.client.send(List.of("SET k " + "x".repeat(5000)));
            stall.reached.get(20, SECONDS);
            assertThat(get("/metrics")).containsPattern("\nolivine_aof_queue_bytes 5\\d{3}\\.0\n");
            assertThat(get("/ready")).startsWith("HTTP/1.1 200");
            stall.succeeds.complete(true);
            assertThat(server.client.read()).isEqualTo("+OK");
        }
    }

    @Test
    void theServerIsHealthyThroughoutButReadyOnlyWhileItServes() throws Exception {
        Stall stall = new Stall(disk, Duration.ofSeconds(30));
        stall.at("open", ".incr.aof");
        FutureTask<TestServer> starting =
                new FutureTask<>(this::start) {
                    @Override
                    protected void setException(Throwable failure) {
                        stall.reached.completeExceptionally(failure);
                    }
                };
        Thread.ofPlatform().start(starting);
        stall.reached.get(20, SECONDS);
        assertThat(get("/health")).startsWith("HTTP/1.1 200");
        assertThat(get("/ready")).startsWith("HTTP/1.1 503").endsWith("loading\n");
        assertThat(get("/metrics")).contains("\nolivine_ready 0.0\n");
        stall.succeeds.complete(true);
        try (TestServer server = starting.get()) {
            assertThat(get("/ready")).startsWith("HTTP/1.1 200");
            server.server.shutDown(Saving.NOSAVE, false, false);
            assertThat(get("/ready")).startsWith("HTTP/1.1 503").endsWith("stopping\n");
            assertThat(get("/metrics")).startsWith("HTTP/1.1 200");
        }
        new ServerSocket(port, 1, LOOPBACK).close();
    }

    @Test
    void aReplicaIsReadyOnlyWhileItsLinkIsUp() throws IOException {
        try (TestServer server = start();
                FakePrimary primary = new FakePrimary()) {
            server.client.call(primary.replicaOf());
            assertNotReady("stale");

            primary.accept();
            primary.sendSnapshot(FakePrimary.snapshotAfter(List.of("SET k 1")));
            primary.replicate("PING");
            assertThat(get("/ready")).startsWith("HTTP/1.1 200");

            primary.hangUp();
            primary.accept();
            assertNotReady("stale");

            primary.write("+CONTINUE\r\n");
            primary.stream("SELECT 20");
            server.client.await("ROLE", "halted");
            assertNotReady("halted");

            server.client.call("REPLICAOF NO ONE FORCE");
            assertThat(get("/ready")).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void aPortThatIsTakenStopsTheStart() throws IOException {
        try (var _ = new ServerSocket(port, 1, LOOPBACK)) {
            assertThatThrownBy(this::start).hasMessageContaining("127.0.0.1 port " + port);
        }
    }

    @Test
    void aScriptsErrorTextIsNoLabelAndCrowdsNoCodeOut() throws IOException {
        try (TestServer server = start()) {
            for (int i = 0; i < 200; i++) {
                server.client.call(
                        "EVAL return(redis.error_reply(ARGV[1])) 0 \"ALICE" + i + " is unknown\"");
            }
            server.client.pipeline(List.of("SET a 1", "LPOP a"));
            assertThat(get("/metrics"))
                    .contains(
                            "\nolivine_errors_total{code=\"OTHER\"} 200.0\n",
                            "\nolivine_errors_total{code=\"WRONGTYPE\"} 1.0\n")
                    .doesNotContain("ALICE");
            assertThat(server.client.call("INFO errorstats")).contains("errorstat_ALICE0:count=1");
        }
    }

    @Test
    void eachReplicasLagIsReported() throws IOException {
        try (TestServer server = start();
                FakeReplica replica = FakeReplica.following(server, "listening-port 7001")) {
            server.client.call("INCR n");
            replica.read(2);
            String lag = "\nolivine_replica_lag_bytes{replica=\"127.0.0.1:7001\"} ";
            assertThat(get("/metrics"))
                    .contains(lag + replica.offset + ".0\n", "\nolivine_connected_replicas 1.0\n");
            replica.acknowledge();
            InlineClient.awaitThat("the lag is gone", () -> get("/metrics").contains(lag + "0.0"));
        }
    }

    private void assertNotReady(String reason) throws IOException {
        assertThat(get("/ready")).startsWith("HTTP/1.1 503").endsWith(reason + "\n");
        assertThat(get("/health")).startsWith("HTTP/1.1 200");
        assertThat(get("/metrics"))
                .contains("\nolivine_ready 0.0\n", "\nolivine_primary_link_up 0.0\n");
    }

    private TestServer start() throws IOException {
        return new TestServer(disk, "--metrics-port", "" + port, "--appendfsync", "always");
    }

    private String get(String path) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
