package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A limit on the size of a file stands in for a full disk: writes past it fail or are cut short.
 */
@ExtendWith(Fixtures.class)
class FullDiskIT {
    private static final int LIMIT_KILOBYTES = 512;

    /** Under the lower limit the queue's file cannot be made, and replies wait for the log. */
    private static final int ROOM_FOR_QUEUE_KILOBYTES = 2560;

    private static final String VALUE = "x".repeat(10_000);

    @ParameterizedTest
    @ValueSource(strings = {"always", "everysec", "no"})
    void writesAreRefusedReadsGoOnAndNothingAcknowledgedIsLost(String policy, Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine("--appendfsync", policy)
                        .fileLimitKilobytes(LIMIT_KILOBYTES)
                        .start();
        Client client = server.connect();
        int acknowledged = fill(client);

        assertThat(client.attempt("SET", 0, "y".repeat(20_000)).toString()).startsWith("-MISCONF");
        assertHolds(client, acknowledged);
        assertHolds(server.connect(), acknowledged);
        server.kill();
        assertHolds(sandbox.start().connect(), acknowledged);
    }

    @Test
    void acknowledgedWritesWaitInTheQueueUntilThereIsRoom(Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine().fileLimitKilobytes(ROOM_FOR_QUEUE_KILOBYTES).start();
        Client client = server.connect();
        int acknowledged = fill(client);
        assertHolds(client, acknowledged);
        server.kill();

        server = sandbox.olivine().fileLimitKilobytes(ROOM_FOR_QUEUE_KILOBYTES).start();
        assertHolds(server.connect(), acknowledged);
        server.stop();

        server = sandbox.start();
        assertHolds(server.connect(), acknowledged);
        server.stop();
        assertThat(sandbox.data().files(".queue")).isEmpty();
    }

    @Test
    void pipelinesThatRaceIntoTheLimitKeepExactlyTheirAcknowledgedWrites(Sandbox sandbox) {
        ServerProcess server = sandbox.olivine().fileLimitKilobytes(LIMIT_KILOBYTES).start();
        server.connect().call("SET", "shared", "");
        AtomicInteger acknowledged = new AtomicInteger();
        new Threads()
                .start(
                        4,
                        _ -> {
                            Client writer = server.connect();
                            for (int batch = 0; batch < 30; batch++) {
                                writer.write(
                                        request("APPEND", "shared", "x".repeat(1000)).repeat(10));
                                for (int i = 0; i < 10; i++) {
                                    ParsedReply reply = writer.read();
                                    assertThat(reply.toString()).matches(":\\d+|-MISCONF.*");
                                    acknowledged.addAndGet(reply.isError() ? 0 : 1000);
                                }
                            }
                        })
                .join();
        assertThat(acknowledged).hasValueBetween(1, LIMIT_KILOBYTES * 1024);
        server.connect().expect("STRLEN shared => :" + acknowledged);
        server.kill();
        sandbox.start().connect().expect("STRLEN shared => :" + acknowledged);
    }

    @Test
    void transactionThatDoesNotFitIsRolledBackWhole(Sandbox sandbox) {
        Client client = sandbox.olivine().fileLimitKilobytes(LIMIT_KILOBYTES).start().connect();
        client.call("MSETEX", 2, "n", 1, "kept", "v", "EXAT", 4_200_000_000L);
        client.call("MULTI");
        client.call("INCR", "n");
        client.call("PERSIST", "n");
        client.call("DEL", "kept");
        client.call("SET", "large", "x".repeat(LIMIT_KILOBYTES * 1024));
        assertThat(client.attempt("EXEC").toString()).startsWith("-").contains("MISCONF");
        client.expect(
                """
                MGET n kept large => ["1", "v", $-1]
                EXPIRETIME n      => :4200000000
                """);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void writesResumeWhenThereIsRoomAgain(Sandbox sandbox) {
        ServerProcess server = sandbox.olivine().fileLimitKilobytes(LIMIT_KILOBYTES).start();
        Client client = server.connect();
        int acknowledged = fill(client);

        Program lift =
                sandbox.run("prlimit", "--pid", server.program().pid(), "--fsize=100000000:");
        assertThat(lift.exitCode()).isZero();
        Await.until(
                "a write is accepted", () -> !client.attempt("SET", acknowledged, VALUE).isError());
        assertThat(client.info()).containsEntry("aof_last_write_status", "ok");
        server.kill();
        assertHolds(sandbox.start().connect(), acknowledged + 1);
    }

    @Test
    void rewriteOrSnapshotThatDoesNotFitLeavesTheOldFilesInCharge(Sandbox sandbox) {
        ServerProcess server = sandbox.olivine().fileLimitKilobytes(LIMIT_KILOBYTES).start();
        Client client = server.connect();
        client.call("SETRANGE", "sparse", 2_000_000, "x");
        client.call("BGREWRITEAOF");
        Rewrites.awaitRewrite(client);
        assertThat(client.info()).containsEntry("aof_last_bgrewrite_status", "err");
        client.expect(
                """
                APPEND sparse y => :2000002
                SAVE            => -ERR...
                """);
        assertThat(sandbox.data().snapshot()).doesNotExist();
        server.kill();
        sandbox.start().connect().expect("GETRANGE sparse 2000000 -1 => \"xy\"");
    }

    /** Writes keys 0, 1, 2 and so on, and returns how many were acknowledged before the refusal. */
    private static int fill(Client client) {
        int count = 0;
        ParsedReply reply = client.attempt("SET", count, VALUE);
        while (!reply.isError() && count * VALUE.length() < 2 * ROOM_FOR_QUEUE_KILOBYTES * 1024) {
            count++;
            reply = client.attempt("SET", count, VALUE);
        }
        assertThat(reply.toString()).startsWith("-MISCONF");
        assertThat(count).isPositive();
        assertThat(client.info()).containsEntry("aof_last_write_status", "err");
        return count;
    }

    private static void assertHolds(Client client, int keys) {
        assertThat(client.callEach(keys, i -> List.of("GET", i)))
                .allMatch(value -> value.text().equals(VALUE));
        assertThat(client.call("DBSIZE").number()).isEqualTo(keys);
    }
}
