package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

class WaitTest {
    private static final List<String> SYNCED = List.of(":1", ":0");
    private static final List<String> NOT_SYNCED = List.of(":0", ":0");

    private final MemoryDisk disk = new MemoryDisk(1);

    @ParameterizedTest
    @ValueSource(strings = {"always", "everysec", "no"})
    void writeThatWaitaofCountsOutlastsAPowerCut(String policy) throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", policy)) {
            for (int i = 1; i <= 4; i++) {
                assertThat(server.client.pipeline(List.of("INCR k", "WAITAOF 1 0 0")))
                        .endsWith(SYNCED);
                try (TestServer restarted = new TestServer(disk.afterPowerCut())) {
                    assertThat(restarted.client.call("GET k")).isEqualTo("" + i);
                }
            }
            server.client.call("INCR k");
            if (!policy.equals("everysec")) {
                assertThat(server.client.pipeline(List.of("WAITAOF 0 0 0")))
                        .endsWith(policy.equals("no") ? NOT_SYNCED : SYNCED);
            }
        }
    }

    @Test
    void syncThatIsSlowOrFailsIsNotCounted() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            Stall stall = new Stall(disk, Duration.ofMinutes(1));
            stall.at("sync", ".aof");
            assertThat(server.client.pipeline(List.of("SET k 1", "WAITAOF 1 0 10")))
                    .endsWith(NOT_SYNCED);

            disk.fault =
                    (step, _) -> {
                        throw new IOException("no " + step);
                    };
            stall.succeeds.complete(false);
            assertThat(server.client.pipeline(List.of("WAITAOF 1 0 0"))).endsWith(NOT_SYNCED);
            disk.fault = (_, _) -> {};
        }
    }

    @Test
    void transactionsAndScriptsGetTheCountsOfTheMoment() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", "always")) {
            server.client.call("SET k 1");

            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "MULTI",
                                            "WAITAOF 1 1 0",
                                            "SET k 2",
                                            "WAITAOF 1 0 0",
                                            "WAIT 1 0",
                                            "EXEC")))
                    .endsWith(List.of(SYNCED, "+OK", NOT_SYNCED, ":0"));
            assertThat(
                            server.client.call(
                                    "EVAL \"redis.call('incr','k') return {redis.call('wait',1,0),"
                                            + " redis.call('waitaof',1,0,0)}\" 0"))
                    .isEqualTo("[:0, [:0, :0]]");
        }
    }

    @Test
    void waitingForAReplicaLastsUntilTheTimeoutOrAnUnblock() throws IOException {
        try (TestServer server = new TestServer(disk);
                InlineClient waiting = server.newClient()) {
            assertThat(waiting.pipeline(List.of("WAIT 0 0", "WAIT 1 1", "WAITAOF 1 1 1")))
                    .containsExactly(":0", ":0", SYNCED);
            String id = waiting.call("CLIENT ID").substring(1);

            waiting.send(List.of("WAIT 1 0"));
            server.client.await("CLIENT UNBLOCK " + id, ":1");

            assertThat(waiting.read()).isEqualTo(":0");
        }
    }

    @Test
    void withoutALogNothingIsSynced() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendonly", "no")) {
            assertThat(server.client.call("WAITAOF 1 0 0")).contains("appendonly is disabled");
            assertThat(server.client.pipeline(List.of("WAITAOF 0 0 0")))
                    .containsExactly(NOT_SYNCED);
        }
    }
}
