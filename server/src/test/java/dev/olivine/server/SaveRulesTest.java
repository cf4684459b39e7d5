package dev.olivine.server;

import static dev.olivine.server.DirectoryBuilder.DUMP;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** What {@code save} and {@code appendonly} keep on disk, alone and together. */
class SaveRulesTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @Test
    void rulesThatWereGivenSaveBesideTheLogOnScheduleAndAtShutdown() throws IOException {
        try (TestServer server = new TestServer(disk, now, "--save", "60 1")) {
            server.client.call("SET k scheduled");
            now.addAndGet(60_000);
            server.client.await("INFO persistence", "rdb_saves:1");
            assertThat(disk.contents().get(DUMP)).contains("scheduled");
            server.client.call("SET k last");
        }
        assertThat(disk.contents().get(DUMP)).contains("last");
    }

    @Test
    void aRuleWaitsForEnoughChangesHoweverLongItTakes() throws IOException {
        try (TestServer server =
                new TestServer(disk, now, "--save", "1 3", "--aof-rewrite-cron", "@hourly")) {
            server.client.call("MSET a 1 b 2");
            // One timer looks for both, so the rule is checked between two scheduled rewrites.
            for (int rewrites = 1; rewrites <= 2; rewrites++) {
                now.addAndGet(Duration.ofHours(1).toMillis());
                server.client.await("INFO persistence", "aof_rewrites:" + rewrites);
            }
            assertThat(disk.contents()).doesNotContainKey(DUMP);
            server.client.call("SET c 3");
            server.client.await("INFO persistence", "rdb_saves:1");
        }
    }

    @Test
    void writesThatACrashKeptFromTheDumpAreSavedByTheNextRun() throws IOException {
        MemoryDisk killed;
        try (TestServer server = new TestServer(disk, now, "--save", "60 1")) {
            server.client.pipeline(List.of("SAVE", "SET k unsaved"));
            killed = disk.afterKill();
        }
        try (TestServer server = new TestServer(killed, now, "--save", "60 1")) {
            now.addAndGet(60_000);
            server.client.await("INFO persistence", "rdb_saves:1");
            assertThat(killed.contents().get(DUMP)).contains("unsaved");
        }
    }

    @Test
    void theDefaultRulesRestWhileTheLogIsOnAndConfigGetSaysSo() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.call("CONFIG GET save")).isEqualTo("[save, ]");
            server.client.call("SET k v");
        }
        assertThat(disk.contents()).doesNotContainKey(DUMP);

        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of("CONFIG SET appendonly no", "SET k unlogged"));
            assertThat(server.client.call("CONFIG GET save")).contains("3600 1");
        }
        assertThat(disk.contents().get(DUMP)).contains("unlogged");
    }

    @Test
    void rulesFromConfigSetCountAsGivenAndClearingThemLeavesTheLogOn() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.call("CONFIG SET save \"\"");
            assertThat(server.client.call("INFO persistence")).contains("aof_enabled:1");
            server.client.pipeline(
                    List.of("CONFIG SET save \"3600 1 300 100 60 10000\"", "SET k v"));
        }
        assertThat(disk.contents()).containsKey(DUMP);
    }

    @Test
    void aCacheTouchesNoFileUntilItIsToldToSave() throws IOException {
        disk.fault = (step, file) -> assertThat(step).as("%s", file).isEqualTo("mkdir");
        try (TestServer server = new TestServer(disk, "--save", "")) {
            assertThat(server.client.call("CONFIG GET appendonly")).isEqualTo("[appendonly, no]");
            server.client.call("SET k v");
        }
        assertThat(disk.contents()).isEmpty();

        disk.fault = (_, _) -> {};
        try (TestServer server = new TestServer(disk, "--save", "")) {
            server.client.pipeline(List.of("SET k saved", "SAVE", "SET k unsaved"));
        }
        try (TestServer server = new TestServer(disk, "--save", "")) {
            assertThat(server.client.call("GET k")).isEqualTo("saved");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--appendonly", "--values-on-disk"})
    void aSettingThatAsksForTheLogGetsIt(String flag) throws IOException {
        try (TestServer server = new TestServer(disk, "--save", "", flag, "yes")) {
            assertThat(server.client.call("INFO persistence")).contains("aof_enabled:1");
        }
    }

    @Test
    void aDirectoryThatHoldsALogGoesOnLogging() throws IOException {
        MemoryDisk logged = new DirectoryBuilder().ourLog("a").disk;
        try (TestServer server = new TestServer(logged, "--save", "")) {
            assertThat(server.client.call("CONFIG GET appendonly")).isEqualTo("[appendonly, yes]");
            server.client.call("APPEND k b");
            try (TestServer restarted = new TestServer(logged.afterKill(), "--save", "")) {
                assertThat(restarted.client.call("GET k")).isEqualTo("ab");
            }
        }
    }
}
