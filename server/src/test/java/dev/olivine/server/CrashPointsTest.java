package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * Stops a task before each of its file operations, by kill -9 and by power cuts that lose any of
 * the unsynced sectors and names, and starts a server on what is left. {@link FullSyncTest} does
 * the same for a replica, and {@link DiskFaultTest} for the promises made to writers.
 */
@Tag("slow")
class CrashPointsTest {
    private static final Path RESTORED = Path.of("/restored");

    private interface Task {
        void run() throws Exception;
    }

    private interface Check {
        void of(MemoryDisk afterCrash) throws Exception;
    }

    static List<Arguments> imports() throws IOException {
        List<Arguments> rows = new ArrayList<>();
        for (String appendonly : List.of("yes", "no")) {

            rows.add(Arguments.of(new DirectoryBuilder().peersLog("wanted"), appendonly, "SET"));
            rows.add(
                    Arguments.of(new DirectoryBuilder().peersLogFile("wanted"), appendonly, "SET"));
            rows.add(
                    Arguments.of(
                            new DirectoryBuilder()
                                    .run("SET k flushed", "FLUSHALL")
                                    .peersDump("wanted"),
                            appendonly,
                            "flushed"));
        }
        rows.add(Arguments.of(new DirectoryBuilder().peersDump("wanted"), "yes", "8.8.0"));
        rows.add(
                Arguments.of(
                        new DirectoryBuilder().peersLog("wanted").peersDump("wanted"),
                        "yes",
                        "SET"));
        rows.add(
                Arguments.of(
                        new DirectoryBuilder().peersLog("stale").peersDump("wanted"),
                        "no",
                        "stale"));
        rows.add(
                Arguments.of(
                        new DirectoryBuilder().ourLog(null).peersLogFile("wanted").peersDump(null),
                        "yes",
                        "SET"));
        return rows;
    }

    /** Takes text that only the files from before the import hold, which must not be lost. */
    @ParameterizedTest(name = "[{index}] appendonly {1}")
    @MethodSource("imports")
    void anImportGoesOnAndKeepsTheOriginal(
            DirectoryBuilder directory, String appendonly, String original) throws Exception {
        atEveryStep(
                directory.disk,
                () -> TestServer.open(directory.disk, "--appendonly", appendonly).close(),
                crash -> {
                    assertThat(get(crash, "--appendonly", appendonly)).isEqualTo("wanted");
                    assertThat(crash.contents().values()).anyMatch(text -> text.contains(original));
                    assertThat(crash.contents().keySet())
                            .map(Path::toString)
                            .noneMatch(name -> name.contains("moving"));
                });
    }

    @Test
    void aRestoreIsWholeOrRefused() throws Exception {
        MemoryDisk disk = new DirectoryBuilder().run("SET k wanted", "FLUSHALL").disk;
        atEveryStep(
                disk,
                () -> TestServer.maintenance(disk, _ -> {}).restore(null, RESTORED),
                crash -> {
                    try {
                        if (!crash.list(RESTORED).isEmpty()) {
                            assertThat(get(crash, "--dir", RESTORED.toString()))
                                    .isEqualTo("wanted");
                        }
                    } catch (DataException refusal) {
                        assertThat(refusal).hasMessageContaining("restore again");
                    }
                });
        assertThat(get(disk.afterPowerCut(), "--dir", RESTORED.toString())).isEqualTo("wanted");
    }

    @Test
    void aRepairCanBeRunAgain() throws Exception {
        MemoryDisk disk = new DirectoryBuilder().run("SET k wanted").run("SET k damaged").disk;
        disk.damage(
                TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof"),
                "SET\r\n$1\r\nk\r\n$7");
        atEveryStep(
                disk,
                () -> TestServer.maintenance(disk, _ -> {}).check(true),
                crash -> {
                    assertThat(TestServer.maintenance(crash, _ -> {}).check(true)).isTrue();
                    assertThat(get(crash)).isEqualTo("wanted");
                    assertThat(crash.contents().values())
                            .anyMatch(text -> text.contains("damaged"));
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theQueueIsDrainedExactlyOnce(boolean byRepair) throws Exception {
        MemoryDisk disk = QueueTest.killedAfter(new MemoryDisk(1), "INCR k", "INCR k", "INCR k");
        atEveryStep(
                disk,
                byRepair
                        ? () -> TestServer.maintenance(disk, _ -> {}).check(true)
                        : () -> TestServer.open(disk).close(),
                crash -> assertThat(get(crash)).isEqualTo("3"));
    }

    @Test
    void aSaveOrAStopNeverMakesTheDumpARivalOfItsLog() throws Exception {
        DirectoryBuilder directory =
                new DirectoryBuilder().run("SET k wanted", "SAVE", "SET other 1");
        atEveryStep(
                directory.disk,
                () -> directory.run("SAVE", "SET other 2", "WAITAOF 1 0 0"),
                crash -> assertThat(get(crash)).isEqualTo("wanted"));
    }

    @Test
    void aRewriteThatIsRunAgainLeavesNothingOfWhatWasFlushed() throws Exception {
        MemoryDisk disk =
                new DirectoryBuilder().run("SET k secret", "SAVE", "FLUSHALL", "SET k wanted").disk;
        Check rewrite =
                it -> {
                    try (TestServer server = new TestServer(it)) {
                        server.client.call("BGREWRITEAOF");
                        server.client.awaitRewrite();
                        assertThat(server.client.call("GET k")).isEqualTo("wanted");
                    }
                    assertThat(it.contents().values()).noneMatch(text -> text.contains("secret"));
                };
        atEveryStep(disk, () -> rewrite.of(disk), rewrite);
    }

    @Test
    void aPowerCutThatLosesPagesInAnyOrderLeavesAPrefixOfTheWrites() throws Exception {
        MemoryDisk disk = new MemoryDisk(1);
        List<MemoryDisk> cuts;
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            for (int i = 1; i <= 20; i++) {
                server.client.pipeline(
                        List.of(
                                "RPUSH list " + i + "_".repeat(40 * i),
                                i == 5 ? "WAITAOF 1 0 0" : "PING"));
            }
            cuts = Stream.generate(disk::afterPowerCut).limit(40).toList();
        }
        for (MemoryDisk cut : cuts) {
            try (TestServer server = new TestServer(cut)) {
                int kept = Integer.parseInt(server.client.call("LLEN list").substring(1));
                assertThat(kept).isGreaterThanOrEqualTo(5);
                assertThat(server.client.call("LINDEX list -1"))
                        .isEqualTo(kept + "_".repeat(40 * kept));
            }
        }
    }

    @Test
    void aBlankPageAmongSyncedOnesIsDamage() throws Exception {
        Path increment = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");
        MemoryDisk disk = new MemoryDisk(1);
        try (TestServer server = new TestServer(disk)) {
            server.client.call("SET k " + "v".repeat(2000));
            server.client.pipeline(List.of("SET later 1", "WAITAOF 1 0 0"));
            MemoryDisk killed = disk.afterKill();
            byte[] bytes = Bytes.of(killed.contents().get(increment)).array();
            Arrays.fill(bytes, 512, 1024, (byte) 0);
            killed.put(increment, bytes);

            assertThatThrownBy(() -> get(killed))
                    .hasMessageContaining("the frame there is damaged");
        }
    }

    private static void atEveryStep(MemoryDisk disk, Task task, Check check) throws Exception {
        List<Map.Entry<String, MemoryDisk>> crashes = new CopyOnWriteArrayList<>();
        disk.fault =
                (step, file) ->
                        disk.afterCrashes()
                                .forEach(crash -> crashes.add(Map.entry(step + " " + file, crash)));
        task.run();
        disk.fault = (_, _) -> {};

        Set<Map<Path, String>> seen = new HashSet<>();
        for (Map.Entry<String, MemoryDisk> crash : crashes) {
            try {
                if (seen.add(crash.getValue().contentsWithTimes())) {
                    check.of(crash.getValue());
                }
            } catch (IOException | AssertionError e) {
                throw new AssertionError("after a crash before " + crash.getKey(), e);
            }
        }
        assertThat(seen).hasSizeGreaterThan(2);
    }

    private static String get(MemoryDisk disk, String... flags) throws IOException {
        try (TestServer server = new TestServer(disk, flags)) {
            return server.client.call("GET k");
        }
    }
}
