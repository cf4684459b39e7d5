package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

class BackgroundSaveTest {
    private static final String NOTHING_TO_CANCEL =
            "-ERR Background saving is currently not in progress or scheduled";
    private static final Path DUMP = TestServer.DIRECTORY.resolve("dump.rdb");

    private final MemoryDisk disk = new MemoryDisk(1);
    private final Stall stall = new Stall(disk, Duration.ofMinutes(2));

    /** The steps come before the first key is written, and after the last. */
    @ParameterizedTest
    @ValueSource(strings = {"open", "sync"})
    void aCancelledSaveKeepsTheOldDumpAndLeavesNoFile(String step) throws IOException {
        try (TestServer server = new TestServer(disk, "--appendonly", "no", "--save", "3600 1")) {
            InlineClient client = server.client;
            client.pipeline(List.of("SET k old", "SAVE", "SET k new"));
            Map<Path, String> before = disk.contents();
            stall.at(step, "temp-dump.rdb");
            assertThat(client.call("BGSAVE")).isEqualTo("+Background saving started");
            stall.reached.join();

            assertThat(client.call("BGSAVE SCHEDULE")).endsWith("already in progress");
            assertThat(client.call("BGSAVE CANCEL")).isEqualTo("+Background saving cancelled");
            stall.succeeds.complete(true);
            client.await("INFO persistence", "rdb_bgsave_in_progress:0");

            assertThat(disk.contents()).isEqualTo(before);
            assertThat(client.call("INFO persistence"))
                    .contains("rdb_last_bgsave_status:ok", "rdb_changes_since_last_save:1");
            assertThat(client.pipeline(List.of("BGSAVE CANCEL", "SET k newer", "SAVE")))
                    .containsExactly(NOTHING_TO_CANCEL, "+OK", "+OK");
            assertThat(disk.contents().get(DUMP)).contains("newer");
        }
    }

    @Test
    void aSaveThatTheRulesBeganCanBeCancelled() throws IOException {
        AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
        try (TestServer server = new TestServer(disk, now, "--appendonly", "no", "--save", "1 1")) {
            stall.at("open", "temp-dump.rdb");
            server.client.call("SET k v");
            now.addAndGet(5000);
            stall.reached.join();
            server.client.call("CONFIG SET save \"\"");
            assertThat(server.client.call("BGSAVE CANCEL"))
                    .isEqualTo("+Background saving cancelled");
            stall.succeeds.complete(true);
            server.client.await("INFO persistence", "rdb_bgsave_in_progress:0");
            assertThat(disk.contents()).doesNotContainKey(DUMP);
        }
    }

    @Test
    void aSaveThatIsReplacingTheDumpIsNotSaidToBeCancelled() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            stall.at("rename", "temp-dump.rdb");
            server.client.call("BGSAVE");
            stall.reached.join();
            assertThat(server.client.call("BGSAVE CANCEL")).isEqualTo(NOTHING_TO_CANCEL);
            stall.succeeds.complete(true);
            server.client.await("INFO persistence", "rdb_bgsave_in_progress:0");
            assertThat(disk.contents()).containsKey(DUMP);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSaveThatWaitsForARewriteRunsUnlessItIsCancelled(boolean cancels) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            InlineClient client = server.client;
            stall.at("open", "base.rdb");
            client.call("BGREWRITEAOF");
            stall.reached.join();
            assertThat(client.pipeline(List.of("BGSAVE SCHEDULE", "BGSAVE SCHEDULE")))
                    .containsOnly("+Background saving scheduled");
            if (cancels) {
                assertThat(client.pipeline(List.of("BGSAVE CANCEL", "BGSAVE CANCEL")))
                        .containsExactly(
                                "+Scheduled background saving cancelled", NOTHING_TO_CANCEL);
                assertThat(client.call("INFO persistence")).contains("rdb_bgsave_in_progress:0");
            }
            stall.succeeds.complete(true);
            client.awaitRewrite();
            // This rewrite queues behind the save.
            client.call("BGREWRITEAOF");
            client.awaitRewrite();
            assertThat(disk.contents().containsKey(DUMP)).isNotEqualTo(cancels);
        }
    }

    @Test
    void aTransactionCancelsTheSaveThatItScheduled() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            // DBSIZE locks every shard, so no snapshot can come in between.
            List<String> requests = List.of("MULTI", "DBSIZE", "BGSAVE", "BGSAVE CANCEL", "EXEC");
            assertThat(server.client.pipeline(requests).getLast())
                    .isEqualTo(
                            List.of(
                                    ":0",
                                    "+Background saving scheduled",
                                    "+Scheduled background saving cancelled"));
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
            assertThat(disk.contents()).doesNotContainKey(DUMP);
        }
    }
}
