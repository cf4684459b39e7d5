package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Writes that were acknowledged from the mapped queue, and that the log does not have yet. */
class QueueTest {
    static final Path QUEUE = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.queue");
    static final Path INCREMENT = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");

    private static final Path BASE = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.base.rdb");
    private static final Path MANIFEST =
            TestServer.LOG_DIRECTORY.resolve("appendonly.aof.manifest");
    private static final MemoryDisk.Fault NONE = (_, _) -> {};
    private static final MemoryDisk.Fault FULL =
            (step, file) -> {
                if (step.equals("write") && !file.toString().endsWith(".synced")) {
                    throw new IOException("disk full");
                }
            };

    private final MemoryDisk disk = new MemoryDisk(1);
    private final Stall stall = new Stall(disk, Duration.ofSeconds(30));

    /** Returns what kill -9 leaves if the log has a first command, and only the queue the rest. */
    static MemoryDisk killedAfter(MemoryDisk disk, String first, String... queued)
            throws IOException {
        Stall stall = new Stall(disk, Duration.ofSeconds(30));
        try (TestServer server = new TestServer(disk)) {
            server.client.call(first);
            String log = disk.contents().get(INCREMENT);
            stall.at("write", "incr.aof");
            for (String command : queued) {
                assertThat(server.client.call(command)).doesNotStartWith("-");
            }
            stall.reached.join();
            MemoryDisk killed = disk.afterKill();
            killed.put(INCREMENT, Bytes.of(log).array());
            stall.succeeds.complete(true);
            return killed;
        }
    }

    @Test
    void aStartAppendsThemExactlyOnce() throws IOException {
        MemoryDisk killed = killedAfter(disk, "INCR n", "INCR n", "SELECT 1", "INCR n");
        for (int start = 0; start < 2; start++) {
            try (TestServer server = new TestServer(killed, "--aof-load-truncated", "no")) {
                assertThat(server.client.pipeline(List.of("GET n", "SELECT 1", "GET n")))
                        .containsExactly("2", "+OK", "1");
                assertThat(killed.contents()).doesNotContainKey(QUEUE);
            }
        }
    }

    @Test
    void aKillAtAnyByteOfTheirWriteLeavesNoTornTail() throws IOException {
        MemoryDisk killed = killedAfter(disk, "INCR n", "INCR n", "INCR n");
        String whole = disk.contents().get(INCREMENT);
        int from = killed.contents().get(INCREMENT).length();
        for (int length = from; length <= whole.lastIndexOf("#F:"); length += 7) {
            MemoryDisk torn = killed.afterKill();
            torn.put(INCREMENT, Bytes.of(whole.substring(0, length)).array());
            assertThat(call(torn, "GET n", "--aof-load-truncated", "no")).isEqualTo("3");
            assertThat(torn.contents().keySet())
                    .noneMatch(file -> file.toString().contains("torn"));
        }
    }

    @Test
    void theFileComesWithTheFirstWriteAndGoesWithACleanStop() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.call("GET k");
            assertThat(disk.contents()).doesNotContainKey(QUEUE);
            server.client.call("SET k first");
            server.client.call("SET k last");
            assertThat(disk.contents().get(QUEUE)).contains("last");
        }
        assertThat(disk.contents()).doesNotContainKey(QUEUE);
        assertThat(disk.contents().get(INCREMENT)).contains("last");
    }

    @Test
    void aSwitchToAlwaysMakesRepliesWaitForTheSyncAgain() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            server.client.call("INCR n");
            server.client.call("INCR n");
            server.client.call("CONFIG SET appendfsync always");
            server.client.call("INCR n");
            for (MemoryDisk crash : disk.afterCrashes()) {
                assertThat(call(crash, "GET n")).isEqualTo("3");
            }
        }
    }

    @Test
    void waitaofAndBackupsIncludeThem() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            server.client.call("INCR n");
            stall.at("write", "incr.aof");
            server.client.call("INCR n");
            assertThat(server.client.call("WAITAOF 1 0 1")).isEqualTo("[:0, :0]");
            assertThat(server.client.call("SAVE")).isEqualTo("+OK");
            String dump = disk.contents().get(DirectoryBuilder.DUMP);
            assertThat(call(new DirectoryBuilder().put(DirectoryBuilder.DUMP, dump).disk, "GET n"))
                    .isEqualTo("2");
            stall.succeeds.complete(true);
            assertThat(server.client.call("WAITAOF 1 0 0")).isEqualTo("[:1, :0]");
            assertThat(disk.contents().get(INCREMENT).split("INCR")).hasSize(3);
        }
    }

    @Test
    void aFullDiskRefusesLaterWritesAndReloadsNothing() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            byte[] base = Bytes.of(disk.contents().get(BASE)).array();
            disk.delete(BASE); // A reload would end the server.
            fillDisk(server);
            assertThat(server.client.call("INCR n")).startsWith("-MISCONF");
            assertThat(server.client.call("GET n")).isEqualTo("2");
            assertThat(server.client.call("WAITAOF 1 0 0")).isEqualTo("[:0, :0]");
            disk.put(BASE, base);
            assertThat(call(disk.afterKill(), "GET n")).isEqualTo("2");
            disk.fault = NONE;
            server.client.await("INCR n", ":3");
        }
        assertThat(call(disk, "GET n")).isEqualTo("3");
    }

    @Test
    void theyOutlastStopsStartsAndPowerCutsWhileTheDiskStaysFull() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            fillDisk(server);
        }
        MemoryDisk cut = disk.afterPowerCut();
        cut.fault = FULL;
        assertThat(call(cut, "INCR n")).startsWith("-MISCONF");
        cut = cut.afterPowerCut();
        cut.fault = FULL;
        try (TestServer server = new TestServer(cut)) {
            assertThat(server.client.call("GET n")).isEqualTo("2");
            cut.fault = NONE;
            server.client.await("INCR n", ":3");
            server.client.call("INCR n");
            assertThat(call(cut.afterKill(), "GET n")).isEqualTo("4");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteThatFitsNowhereIsUndoneAndThoseBeforeItStay(boolean valuesOnDisk)
            throws IOException {
        String[] flags = valuesOnDisk ? RandomCommands.ON_DISK : new String[0];
        String queued = "q".repeat(500);
        try (TestServer server = new TestServer(disk, flags);
                InlineClient writer = server.newClient()) {
            server.client.call("SET k first");
            stall.at("write", "incr.aof");
            server.client.call("SET k " + queued);
            writer.send(List.of("SET k " + "x".repeat(disk.mappedBytes)));
            server.client.await("CLIENT LIST", "cmd=set");
            stall.succeeds.complete(false);
            assertThat(writer.read()).asString().startsWith("-MISCONF");
            assertThat(server.client.call("GET k")).isEqualTo(queued);
            disk.fault = NONE;
            server.client.await("SET later 1", "+OK");
            for (int i = 0; i < 50; i++) {
                server.client.call("SET other" + i + " " + i + queued.repeat(3));
            }
            assertThat(server.client.call("GET k")).isEqualTo(queued);
            assertThat(server.client.call("GET other7")).isEqualTo(7 + queued.repeat(3));
        }
        assertThat(call(disk, "GET k", flags)).isEqualTo(queued);
    }

    @Test
    void aRewriteErasesWhatWasFlushed() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.call("SET k first");
            server.client.call("SET k secret");
            server.client.call("FLUSHALL");
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
            assertThat(disk.contents().values()).noneMatch(text -> text.contains("secret"));
        }
    }

    @Test
    void aQueueIsNotReplayedOntoABackupFromAnEarlierRun() throws IOException {
        call(disk, "SET k backup");
        String backup = disk.contents().get(INCREMENT);
        MemoryDisk killed = killedAfter(disk, "SET k later", "SET k queued");
        killed.put(INCREMENT, Bytes.of(backup).array());
        assertThat(call(killed, "GET k")).isEqualTo("backup");
    }

    @Test
    void aQueueIsNotReplayedOntoAnotherLogOfTheSameLength() throws IOException {
        MemoryDisk stale = killedAfter(disk, "SET k one", "SET k queued");
        MemoryDisk other = killedAfter(new MemoryDisk(2), "SET k two", "DEL k");
        other.put(QUEUE, Bytes.of(stale.contents().get(QUEUE)).array());
        assertThat(call(other, "GET k")).isEqualTo("two");
    }

    @Test
    void aQueueIsNotReplayedOntoALogThatWentOnWithoutIt() throws IOException {
        MemoryDisk killed = killedAfter(disk, "SET k 1", "SET k 2", "SET k 3");
        byte[] stale = Bytes.of(killed.contents().get(QUEUE)).array();
        killed.delete(QUEUE);
        try (TestServer server = new TestServer(killed)) {
            server.client.call("SET k 9"); // The log now ends just where the queue's last begins.
            MemoryDisk again = killed.afterKill();
            again.put(QUEUE, stale);
            assertThat(call(again, "GET k")).isEqualTo("9");
        }
    }

    @Test
    void aQueueIsSetAsideIfAPeerWentOnWithTheLog() throws IOException {
        MemoryDisk killed = killedAfter(disk, "SET k first", "SET k queued");
        String peers = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$4\r\npeer\r\n";
        killed.put(INCREMENT, Bytes.of(killed.contents().get(INCREMENT) + peers).array());
        assertThat(call(killed, "GET k")).isEqualTo("peer");
        assertThat(killed.contents().get(Path.of(QUEUE + ".damaged"))).contains("queued");
    }

    @Test
    void checkCountsThemAndRepairAppendsThem() throws Exception {
        MemoryDisk killed = killedAfter(disk, "INCR n", "INCR n", "SET other queued");
        var before = killed.contents();
        List<String> report = new ArrayList<>();
        assertThat(TestServer.maintenance(killed, report::add).check(false)).isTrue();
        assertThat(String.join("\n", report)).contains("The queue holds").contains("2 keys");
        assertThat(killed.contents()).isEqualTo(before);

        assertThat(TestServer.maintenance(killed, _ -> {}).check(true)).isTrue();
        assertThat(killed.contents()).doesNotContainKey(QUEUE);
        assertThat(call(killed.afterPowerCut(), "MGET n other")).isEqualTo("[2, queued]");
    }

    /** Another server would keep the file for ever, whatever it flushed. */
    @Test
    void aRepairDeletesAQueueThatTheLogHasCaughtUpWith() throws Exception {
        MemoryDisk killed;
        try (TestServer server = new TestServer(disk)) {
            server.client.call("SET k first");
            server.client.call("SET k secret");
            server.client.call("WAITAOF 1 0 0");
            killed = disk.afterKill();
        }
        assertThat(TestServer.maintenance(killed, _ -> {}).check(true)).isTrue();
        assertThat(killed.contents()).doesNotContainKey(QUEUE);
        assertThat(call(killed, "GET k")).isEqualTo("secret");
    }

    /** Another server reads only the files that the manifest lists. */
    @Test
    void aRepairListsTheIncrementOfARewriteThatWasCutShort() throws Exception {
        MemoryDisk killed;
        try (TestServer server = new TestServer(disk, "--appendfsync", "no")) {
            server.client.call("INCR n");
            stall.at("sync", "1.incr.aof");
            server.client.call("BGREWRITEAOF");
            stall.reached.join();
            server.client.call("INCR n");
            killed = disk.afterKill();
            stall.succeeds.complete(true);
        }
        assertThat(TestServer.maintenance(killed, _ -> {}).check(true)).isTrue();
        assertThat(killed.contents().get(MANIFEST)).contains("2.incr.aof");
        assertThat(call(killed, "GET n")).isEqualTo("2");
    }

    @Test
    void aRepairThatCutsTheLogCutsThemOffToo() throws Exception {
        MemoryDisk killed;
        try (TestServer server = new TestServer(disk)) {
            for (String value : List.of("wanted", "damaged", "later")) {
                server.client.call("SET k " + value);
            }
            server.client.call("WAITAOF 1 0 0");
            killed = disk.afterKill();
        }
        killed.damage(INCREMENT, "damaged");
        assertThat(TestServer.maintenance(killed, _ -> {}).check(true)).isTrue();
        assertThat(call(killed, "GET k")).isEqualTo("wanted");
    }

    @Test
    void aRestoreFindsAFlushAmongThem() throws Exception {
        MemoryDisk killed = killedAfter(disk, "INCR n", "INCR n", "FLUSHALL", "INCR n");
        TestServer.maintenance(killed, _ -> {}).restore(null, Path.of("/restored"));
        assertThat(call(killed, "GET n", "--dir", "/restored")).isEqualTo("2");
    }

    /** Writers go round the ring many times, with units of every size, beside a rewrite. */
    @Test
    void everyCrashLeavesAPrefixAndAKillAllThatWasAcknowledged() throws Exception {
        record Crash(MemoryDisk disk, int leastKept) {}
        List<Crash> crashes = new CopyOnWriteArrayList<>();
        AtomicInteger acknowledged = new AtomicInteger();
        try (TestServer server = new TestServer(disk, "--appendfsync", "no");
                ExecutorService threads = Executors.newFixedThreadPool(4)) {
            List<Future<?>> writers = new ArrayList<>();
            for (int seed = 0; seed < 4; seed++) {
                Random random = new Random(seed);
                writers.add(
                        threads.submit(
                                () -> {
                                    try (InlineClient client = server.newClient()) {
                                        for (int i = 1; i <= 100; i++) {
                                            client.pipeline(unit(random));
                                            int kept = acknowledged.incrementAndGet();
                                            if (kept == 200) {
                                                client.call("BGREWRITEAOF");
                                            } else if (random.nextInt(16) == 0) {
                                                crashes.add(new Crash(disk.afterKill(), kept));
                                                crashes.add(new Crash(disk.afterPowerCut(), 0));
                                            }
                                        }
                                    }
                                    return null;
                                }));
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
        }
        crashes.add(new Crash(disk, 400));
        for (Crash crash : crashes) {
            try (TestServer server = new TestServer(crash.disk())) {
                int units = Integer.parseInt(server.client.call("INCR n").substring(1)) - 1;
                assertThat(units).isBetween(crash.leastKept(), 400);
                assertThat(server.client.call("LRANGE order 0 -1"))
                        .isEqualTo(IntStream.rangeClosed(1, units).boxed().toList().toString());
            }
        }
    }

    /** Returns a unit that takes the next number, and logs that number as such. */
    private static List<String> unit(Random random) {
        String padding = "x".repeat(1 + random.nextInt(random.nextInt(20) == 0 ? 6000 : 300));
        return List.of(
                "EVAL \"redis.call('rpush', KEYS[2], redis.call('incr', KEYS[1]))"
                        + " redis.call('set', KEYS[3], ARGV[1])\" 3 n order padding "
                        + padding);
    }

    /** Leaves n at 2, with the second increment in the queue alone. */
    private void fillDisk(TestServer server) throws IOException {
        server.client.call("INCR n");
        disk.fault = FULL;
        assertThat(server.client.call("INCR n")).isEqualTo(":2");
        server.client.await("INFO persistence", "aof_last_write_status:err");
    }

    private static String call(MemoryDisk disk, String command, String... flags)
            throws IOException {
        try (TestServer server = new TestServer(disk, flags)) {
            return server.client.call(command);
        }
    }
}
