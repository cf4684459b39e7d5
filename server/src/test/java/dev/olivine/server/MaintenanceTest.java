package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.config.value.SettingsException;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Checks, repairs and restores directories. */
class MaintenanceTest {
    private static final Path RESTORED = Path.of("/restored");
    private static final Path INCREMENT =
            TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final StringBuilder report = new StringBuilder();

    private OfflineTools maintenance(MemoryDisk on, String... flags) throws SettingsException {
        return TestServer.maintenance(on, line -> report.append(line).append('\n'), flags);
    }

    /** Takes milliseconds from the start, or null for the last flush. */
    private String afterRestore(Integer until, String command) throws Exception {
        MemoryDisk copy = disk.afterKill();
        maintenance(copy)
                .restore(
                        until == null
                                ? null
                                : Instant.ofEpochMilli(TestServer.START_MILLIS + until),
                        RESTORED);
        assertThat(copy.contents()).containsAllEntriesOf(disk.contents());
        try (TestServer server = new TestServer(copy, "--dir", RESTORED.toString())) {
            return server.client.call(command);
        }
    }

    private void countToThree() throws IOException {
        try (TestServer server = new TestServer(disk, now)) {
            for (String key : List.of("first", "second", "third")) {
                now.addAndGet(10);
                server.client.pipeline(List.of("MULTI", "INCR n", "SET " + key + " 1", "EXEC"));
            }
        }
    }

    @Test
    void theStateAtEachMomentSinceTheBaseComesBack() throws Exception {
        countToThree();
        assertThat(afterRestore(9, "DBSIZE")).isEqualTo(":0");
        assertThat(afterRestore(10, "MGET n second")).isEqualTo("[1, (nil)]");
        assertThat(afterRestore(29, "MGET n second")).isEqualTo("[2, 1]");
        assertThat(afterRestore(1000, "GET n")).isEqualTo("3");
        assertThatThrownBy(() -> afterRestore(-1, "PING"))
                .hasMessageContaining("from 2027-01-15T08:00:00Z on");
        assertThatThrownBy(() -> afterRestore(null, "PING")).hasMessageContaining("no FLUSHALL");
        assertThatThrownBy(() -> maintenance(disk).restore(Instant.EPOCH, TestServer.LOG_DIRECTORY))
                .hasMessageContaining("not empty");
    }

    @Test
    void undoingAFlushKeepsTheWritesOfItsMillisecondAndNoneOfItsTransaction() throws Exception {
        try (TestServer server = new TestServer(disk, now)) {
            server.client.pipeline(
                    List.of("SET a 1", "MULTI", "SET b 2", "FLUSHALL", "EXEC", "SET c 3"));
        }
        assertThat(afterRestore(null, "MGET a b c")).isEqualTo("[1, (nil), (nil)]");
        assertThat(maintenance(disk).check(false)).isTrue();
        assertThat(report).contains("FLUSHALL of 2027-01-15T08:00:00Z", "Database 0: 1 keys");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFlushCanBeUndoneAfterAutomaticRewritesUntilADayOrABgrewriteaof(boolean byRequest)
            throws Exception {
        try (TestServer server = new TestServer(disk, now)) {
            server.client.call("SET precious secret");
            now.addAndGet(10);
            server.client.call("FLUSHDB");
        }
        try (TestServer server = new TestServer(disk, now, "--aof-rewrite-cron", "@every 1h")) {
            for (int rewrites = 1; rewrites <= 2; rewrites++) {
                now.addAndGet(3_600_001);
                server.client.await("INFO persistence", "aof_rewrites:" + rewrites);
            }
        }
        assertThat(afterRestore(null, "GET precious")).isEqualTo("secret");
        assertThat(afterRestore(9, "GET precious")).isEqualTo("secret");
        assertThatThrownBy(() -> afterRestore(5_000_000, "PING"))
                .hasMessageContaining("A rewrite has replaced");

        try (TestServer server = new TestServer(disk, now)) {
            assertThat(disk.contents().values()).anyMatch(text -> text.contains("secret"));
            if (byRequest) {
                server.client.call("BGREWRITEAOF");
            } else {
                now.addAndGet(Duration.ofDays(1).toMillis());
            }
            while (disk.contents().keySet().stream()
                    .anyMatch(
                            file ->
                                    file.toString()
                                            .matches(".*aof\\.(1\\.|manifest\\.flushed).*"))) {
                server.client.call("PING");
            }
        }
        assertThat(disk.contents().values()).noneMatch(text -> text.contains("secret"));
    }

    @Test
    void aRestoredDirectoryHasTakenOverFromThePrimariesThatItsSourceHas() throws Exception {
        try (FakePrimary primary = new FakePrimary()) {
            try (TestServer server = new TestServer(disk, now)) {
                server.client.pipeline(
                        List.of(primary.replicaOf(), "REPLICAOF NO ONE", "SET n 1", "FLUSHALL"));
            }
            maintenance(disk).restore(null, RESTORED);

            try (TestServer server =
                    new TestServer(
                            disk,
                            "--dir",
                            RESTORED.toString(),
                            "--replicaof",
                            "127.0.0.1",
                            "" + primary.port())) {
                assertThat(server.client.call("INCR n")).isEqualTo(":2");
            }
        }
    }

    @Test
    void aTornWriteFailsTheCheckIfItWouldFailTheStart() throws Exception {
        countToThree();
        disk.put(INCREMENT, Bytes.of(disk.contents().get(INCREMENT) + "#F:00").array());

        assertThat(maintenance(disk).check(false)).isTrue();
        assertThatThrownBy(() -> maintenance(disk, "--aof-load-truncated", "no").check(false))
                .hasMessageContaining("aof-load-truncated");
    }

    @Test
    void aRepairSaysWhatItDropsAndKeepsTheOriginal() throws Exception {
        countToThree();
        disk.damage(INCREMENT, "second");
        var before = disk.contents();
        assertThat(maintenance(disk).check(false)).isFalse();
        assertThat(report).contains("1.incr.aof: UNREADABLE at offset", "1.base.rdb: ok");
        assertThat(disk.contents()).isEqualTo(before);
        assertThat(afterRestore(10, "GET n")).isEqualTo("1");
        assertThatThrownBy(() -> afterRestore(30, "GET n")).hasMessageContaining("damaged");

        assertThat(maintenance(disk).check(true)).isTrue();
        assertThat(report).contains("Dropping", "after those of 2027-01-15T08:00:00.010Z");
        assertThat(disk.contents())
                .containsEntry(Path.of(INCREMENT + ".damaged"), before.get(INCREMENT));
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.call("GET n")).isEqualTo("1");
        }
    }

    @Test
    void aLostHeaderOrIncrementIsRepairedAndADamagedBaseIsLeftAlone() throws Exception {
        countToThree();
        MemoryDisk headless = disk.afterKill();
        headless.damage(INCREMENT, "OLIVINE");
        MemoryDisk lacking = disk.afterKill();
        lacking.delete(INCREMENT);
        assertThat(maintenance(headless).check(true)).isTrue();
        assertThat(maintenance(lacking).check(true)).isTrue();

        disk.damage(TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.base.rdb"), "cut-ms");
        var before = disk.contents();
        assertThat(maintenance(disk).check(true)).isFalse();
        assertThat(disk.contents()).isEqualTo(before);
    }
}
