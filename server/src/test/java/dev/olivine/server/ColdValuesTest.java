package dev.olivine.server;

import static dev.olivine.server.RandomCommands.ON_DISK;
import static dev.olivine.server.TestServer.LOG_DIRECTORY;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A server whose values do not fit in memory. */
class ColdValuesTest {
    private static final int KEYS = 40;
    private static final Path FIRST_INCREMENT = LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicInteger reads = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyCommandAnswersAsItDoesInMemory(long seed) throws IOException {
        AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
        Random random = new Random(seed);
        RandomCommands commands = new RandomCommands(random, now, RandomCommands.LONG_VALUES);
        disk.readFault = (_, _) -> reads.incrementAndGet();
        try (TestServer onDisk = new TestServer(disk, now, ON_DISK);
                TestServer inMemory =
                        new TestServer(new MemoryDisk(1), now, "--appendonly", "no")) {
            for (int round = 0; round < 120; round++) {
                if (round % 3 == 0) {
                    onDisk.client.call("BGREWRITEAOF");
                }
                List<String> batch = commands.next(false);
                var fromDisk = onDisk.client.pipeline(batch);
                var fromMemory = inMemory.client.pipeline(batch);
                for (int i = 0; i < batch.size(); i++) {
                    assertThat(fromDisk.get(i))
                            .as("%.80s", batch.get(i))
                            .isEqualTo(fromMemory.get(i));
                }
                now.addAndGet(random.nextInt(200));
            }
            assertThat(onDisk.client.state()).isEqualTo(inMemory.client.state());
        }
        assertThat(reads).hasValueGreaterThan(300);
        assertThat(disk.openToRead()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET k7",
                "MGET k1 k7",
                "GETEX k7",
                "GETDEL k7",
                "GETSET k7 v",
                "GETRANGE k7 0 1",
                "SUBSTR k7 0 1",
                "SET k7 v GET",
                "SET k7 v IFEQ v",
                "DELIFEQ k7 v",
                "DELEX k7 IFEQ v",
                "DIGEST k7",
                "INCR k7",
                "INCRBYFLOAT k7 1",
                "APPEND k7 v",
                "SETRANGE k7 0 v",
                "SETBIT k7 0 1",
                "GETBIT k7 0",
                "BITCOUNT k7",
                "BITPOS k7 1",
                "BITOP OR new k7 k1",
                "BITFIELD k7 INCRBY u8 0 1",
                "BITFIELD_RO k7 GET u8 0",
                "LCS k7 k1",
                "COPY k7 new",
                "KEYRANGE [k7 [k7 WITHVALUES",
                "MULTI\r\nGET k7\r\nEXEC"
            })
    void aSlowReadHoldsNoLock(String command) throws IOException {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (TestServer server = allCold();
                InlineClient reader = server.newClient()) {
            disk.readFault =
                    (_, _) -> {
                        reached.complete(true);
                        released.join();
                    };
            reader.send(List.of(command));
            reached.join();
            try {
                assertThat(server.client.call("DBSIZE")).isEqualTo(":" + KEYS);
            } finally {
                released.complete(true);
            }
        }
    }

    @Test
    void aSortReadsWithNoLockHeldAndOnlyWhatItsLimitKeeps() throws Exception {
        try (TestServer server = allCold();
                InlineClient sorter = server.newClient()) {
            sorter.pipeline(List.of("RPUSH list 1 2 3 4 5", "RPUSH weighed 9 8"));
            BlockingQueue<CompletableFuture<Boolean>> reads = new LinkedBlockingQueue<>();
            disk.readFault =
                    (_, _) -> {
                        CompletableFuture<Boolean> released = new CompletableFuture<>();
                        reads.add(released);
                        released.join();
                    };
            sorter.send(List.of("SORT list DESC LIMIT 1 1 GET k*"));
            release(reads, server);
            assertThat(sorter.read()).isEqualTo(List.of(value(4)));
            sorter.send(List.of("SORT weighed BY k* ALPHA"));
            release(reads, server);
            release(reads, server);
            assertThat(sorter.read()).isEqualTo(List.of("8", "9"));
        }
    }

    @Test
    void aValueThatChangesDuringItsReadIsNotServedStale() throws IOException {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (TestServer server = allCold();
                InlineClient reader = server.newClient()) {
            disk.readFault =
                    (_, _) -> {
                        reached.complete(true);
                        released.join();
                    };
            reader.send(List.of("APPEND k7 !", "GET k7"));
            reached.join();
            server.client.call("SET k7 new");
            released.complete(true);
            assertThat(List.of(reader.read(), reader.read())).containsExactly(":4", "new!");
        }
    }

    @Test
    void commandsThatNeedNoValueReadNone() throws IOException {
        try (TestServer server = allCold()) {
            disk.readFault = (_, _) -> reads.incrementAndGet();
            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "STRLEN k1",
                                            "EXISTS k1",
                                            "EXPIRE k1 100",
                                            "TTL k1",
                                            "PERSIST k1",
                                            "TYPE k1",
                                            "SET k2 v EX 5",
                                            "SETNX k3 v",
                                            "DEL k4",
                                            "KEYRANGE - + LIMIT 1")))
                    .containsExactly(
                            ":" + value(1).length(),
                            ":1",
                            ":1",
                            ":100",
                            ":1",
                            "+string",
                            "+OK",
                            ":0",
                            ":1",
                            List.of("k0"));
            assertThat(reads).hasValue(0);
        }
    }

    @Test
    void aValueChangesItsKeyWithoutBeingReadOrLoggedAgain() throws IOException {
        try (TestServer server = allCold()) {
            disk.readFault = (_, _) -> reads.incrementAndGet();
            long logged = disk.size(FIRST_INCREMENT);
            server.client.pipeline(
                    List.of("RENAME k1 a", "RENAMENX a b", "MOVE b 1", "WAITAOF 1 0 0"));
            assertThat(reads).hasValue(0);
            assertThat(disk.size(FIRST_INCREMENT) - logged).isLessThan(value(1).length());
        }
        try (TestServer restarted = new TestServer(disk, ON_DISK)) {
            assertThat(restarted.client.pipeline(List.of("SELECT 1", "GET b")).getLast())
                    .isEqualTo(value(1));
            assertThat(reads).hasValue(1);
        }
    }

    @Test
    void aRenameThatCannotShowAListenerItsValueChangesNothing() throws IOException {
        try (TestServer server = allCold()) {
            server.server.keyspace().addChangeListener(_ -> new ValueReading());
            disk.damage(FIRST_INCREMENT, value(7));
            assertThat(server.client.call("RENAME k7 new")).contains("fails its checksum");
            assertThat(server.client.pipeline(List.of("EXISTS new", "RENAME k6 new", "GET new")))
                    .containsExactly(":0", "+OK", value(6));
        }
    }

    private static final class ValueReading implements ChangeListener.Collector {
        @Override
        public void written(int database, Entry entry, boolean created) {
            var _ = entry.value();
        }

        @Override
        public void commit(long logPosition) {}
    }

    @Test
    void aLongValueThatTheLogHoldsLeavesMemoryRatherThanBeCopied() throws IOException {
        try (TestServer server = new TestServer(disk, "--values-on-disk", "yes")) {
            String value = value(1).repeat(10);
            server.client.pipeline(List.of("SET a " + value, "WAITAOF 1 0 0", "RENAME a b"));
            assertThat(server.client.call("INFO")).contains("cold_values:1");
            assertThat(server.client.call("GET b")).isEqualTo(value);
        }
    }

    /** The flush makes the rewrite save a dump too, whose snapshot must not pass for the base's. */
    @Test
    void valuesThatChangeTheirKeysDuringARewriteAreFoundInItsBase() throws IOException {
        Stall stall = new Stall(disk, Duration.ofMinutes(1));
        try (TestServer server = allCold()) {
            InlineClient client = server.client;
            client.pipeline(List.of("SELECT 2", "SET flushed v", "SAVE", "FLUSHDB", "SELECT 0"));
            stall.at("rename", "base.rdb");
            client.call("BGREWRITEAOF");
            stall.reached.join();
            client.pipeline(
                    List.of(
                            "RENAME k1 spare",
                            "RENAME k2 k1",
                            "RENAME spare k2",
                            "RENAME k3 k4",
                            "SET k3 " + value(99),
                            "RENAME k3 k5",
                            "MOVE k6 1",
                            "SWAPDB 0 1"));
            stall.succeeds.complete(true);
            client.awaitRewrite();

            assertThat(disk.openToRead()).noneMatch(name -> name.contains(".1."));
            assertThat(client.pipeline(List.of("GET k6", "SELECT 1", "MGET k0 k1 k2 k4 k5")))
                    .containsExactly(
                            value(6),
                            "+OK",
                            List.of(value(0), value(2), value(1), value(3), value(99)));
        }
    }

    @Test
    void aValueThatIsReadAgainAndAgainStaysInMemory() throws IOException {
        try (TestServer server = allCold()) {
            for (int i = 0; i < 2 * KEYS; i++) {
                server.client.pipeline(List.of("GET k" + i % KEYS, "GET k7", "GET k7"));
            }
            disk.readFault = (_, _) -> reads.incrementAndGet();
            assertThat(server.client.call("GET k7")).isEqualTo(value(7));
            assertThat(reads).hasValue(0);
        }
    }

    @Test
    void aDamagedValueIsAnErrorForItsKeyAloneAndStopsRewritesUntilItIsDeleted() throws IOException {
        try (TestServer server = allCold()) {
            InlineClient client = server.client;
            disk.damage(FIRST_INCREMENT, value(7));
            for (String command :
                    List.of("GET k7", "MGET k1 k7", "APPEND k7 x", "COPY k7 new", "GETDEL k7")) {
                assertThat(client.call(command))
                        .startsWith(
                                "-ERR the value of \"k7\" is unreadable: appendonly.aof.1.incr.aof"
                                        + " at offset")
                        .contains("fails its checksum");
            }
            assertThat(client.pipeline(List.of("GET k6", "GET k8", "EXISTS k7 new")))
                    .containsExactly(value(6), value(8), ":1");
            client.call("BGREWRITEAOF");
            client.awaitRewrite();
            assertThat(client.call("INFO")).contains("aof_last_bgrewrite_status:err");
            client.pipeline(List.of("DEL k7", "BGREWRITEAOF"));
            client.awaitRewrite();
        }
        try (TestServer server = new TestServer(disk, ON_DISK)) {
            assertThat(server.client.pipeline(List.of("DBSIZE", "GET k8")))
                    .containsExactly(":" + (KEYS - 1), value(8));
        }
    }

    @Test
    void aReadThatTheDiskRefusesWorksOnceTheDiskDoes() throws IOException {
        try (TestServer server = allCold()) {
            disk.readFault =
                    (_, _) -> {
                        throw new IOException("Input/output error");
                    };
            assertThat(server.client.call("GET k7"))
                    .startsWith("-ERR")
                    .contains("Input/output error");
            disk.readFault = (_, _) -> {};
            assertThat(server.client.call("GET k7")).isEqualTo(value(7));
        }
    }

    @Test
    void aRewriteLetsGoOfTheFilesThatItReplaced() throws IOException {
        try (TestServer server = allCold()) {
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
            assertThat(disk.openToRead())
                    .containsExactlyInAnyOrder(
                            "appendonly.aof.2.base.rdb", "appendonly.aof.2.incr.aof");
            assertHoldsEveryValue(server.client);
        }
    }

    @Test
    void deadSpaceStartsARewriteAndGrowthDoesNot() throws IOException {
        AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
        try (TestServer server = new TestServer(disk, now, ON_DISK)) {
            InlineClient client = server.client;
            client.call("CONFIG SET auto-aof-rewrite-min-size 10kb");
            fill(client);
            // One timer looks for both, so a rewrite is considered between two scheduled saves.
            client.call("CONFIG SET save \"1 1\"");
            for (int saves = 1; saves <= 2; saves++) {
                client.call("SET changed " + saves);
                now.addAndGet(1_000);
                client.await("INFO persistence", "rdb_saves:" + saves);
            }
            assertThat(client.call("INFO")).contains("aof_rewrites:0");
            client.pipeline(IntStream.range(1, KEYS).mapToObj(i -> "DEL k" + i).toList());
            client.await("INFO", "aof_rewrites:1");
            assertThat(client.call("GET k0")).isEqualTo(value(0));
        }
    }

    @Test
    void aDumpLargerThanMemoryIsRestored() throws IOException {
        Path dump = TestServer.DIRECTORY.resolve("dump.rdb");
        MemoryDisk other = new MemoryDisk(2);
        try (TestServer server = allCold()) {
            server.client.call("SAVE");
            other.put(dump, disk.read(dump, 0).readAllBytes());
        }
        try (TestServer restored = new TestServer(other, ON_DISK)) {
            assertThat(restored.client.call("INFO")).contains("cold_values:" + KEYS);
            assertThat(other.openToRead()).doesNotContain("dump.rdb");
            assertHoldsEveryValue(restored.client);
        }
    }

    @Test
    void eitherModeOpensTheOthersFiles() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.call("MSET k0 " + value(0) + " k1 " + value(1));
        }
        try (TestServer server = new TestServer(disk, ON_DISK)) {
            assertThat(server.client.call("INFO")).contains("cold_values:2");
            assertThat(server.client.call("MGET k0 k1"))
                    .isEqualTo(List.of(value(0), value(1)).toString());
            fill(server.client);
        }
        try (TestServer server = new TestServer(disk)) {
            assertHoldsEveryValue(server.client);
        }
    }

    @Test
    void whenKeysAloneFillMemoryWritesAreRefusedAndReadsGoOn() throws IOException {
        try (TestServer server = allCold()) {
            List<String> writes =
                    IntStream.range(0, 1000).mapToObj(i -> "SET short" + i + " v").toList();
            assertThat(server.client.pipeline(writes).getLast().toString()).startsWith("-OOM");
            assertHoldsEveryValue(server.client);
        }
    }

    @Test
    void aFullDiskUndoesTheWriteAndKeepsEveryColdValueReadable() throws IOException {
        try (TestServer server = allCold()) {
            disk.fault =
                    (step, _) -> {
                        if (step.equals("write")) {
                            throw new IOException("disk full");
                        }
                    };
            assertThat(server.client.call("SET k7 " + value(99))).startsWith("-MISCONF");
            assertHoldsEveryValue(server.client);
            disk.fault = (_, _) -> {};
            server.client.await("SET k7 " + value(7), "+OK");
            fill(server.client);
            assertHoldsEveryValue(server.client);
        }
    }

    @Test
    void theLogCannotBeSwitchedOff() throws IOException {
        try (TestServer server = allCold()) {
            assertThat(server.client.call("CONFIG SET appendonly no"))
                    .contains("needs appendonly yes");
            assertHoldsEveryValue(server.client);
        }
    }

    /** A server that has just started, and so has no value in memory. */
    private TestServer allCold() throws IOException {
        try (TestServer server = new TestServer(disk, ON_DISK)) {
            fill(server.client);
        }
        return new TestServer(disk, ON_DISK);
    }

    /** Lets the next read go on, once a command that needs every shard has run meanwhile. */
    private static void release(BlockingQueue<CompletableFuture<Boolean>> reads, TestServer server)
            throws Exception {
        CompletableFuture<Boolean> read = reads.take();
        try {
            assertThat(server.client.call("DBSIZE")).startsWith(":");
        } finally {
            read.complete(true);
        }
    }

    private static void fill(InlineClient client) throws IOException {
        assertThat(
                        client.pipeline(
                                IntStream.range(0, KEYS)
                                        .mapToObj(i -> "SET k" + i + " " + value(i))
                                        .toList()))
                .isEqualTo(Collections.nCopies(KEYS, "+OK"));
    }

    private static void assertHoldsEveryValue(InlineClient client) throws IOException {
        List<Object> expected = new ArrayList<>();
        IntStream.range(0, KEYS).forEach(i -> expected.add(value(i)));
        assertThat(client.pipeline(IntStream.range(0, KEYS).mapToObj(i -> "GET k" + i).toList()))
                .isEqualTo(expected);
    }

    private static String value(int number) {
        return "<%03d>".formatted(number).repeat(800);
    }
}
