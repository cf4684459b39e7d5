package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** INFO's figures move when what they measure happens, and CONFIG RESETSTAT resets the counts. */
class InfoTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final TestServer server = new TestServer(disk, now);
    private final InlineClient client = server.client;

    InfoTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    @Test
    void usedMemoryIsTheDatasetAndItsOverhead() throws IOException {
        assertThat(number("used_memory_startup"))
                .isEqualTo(number("used_memory"))
                .isEqualTo(number("used_memory_overhead"));

        fill(10_000, 100);

        assertThat(number("used_memory_dataset")).isBetween(1_100_000.0, 1_400_000.0);
        assertThat(number("used_memory_overhead") - number("used_memory_startup"))
                .isBetween(80_000.0, 400_000.0);
        assertThat(client.call("MEMORY STATS"))
                .contains("dataset.bytes, :" + info(client).get("used_memory_dataset") + ",");
        assertThat(info(client)).containsEntry("used_memory_peak_perc", "100.00%");
        client.call("FLUSHALL");
        assertThat(info(client))
                .containsEntry("used_memory_dataset", "0")
                .containsEntry("used_memory_dataset_perc", "0.00%");
        assertThat(info(client).get("used_memory_peak_perc")).matches("\\d\\.\\d\\d%");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void fragmentationIsTheResidentMemoryBeyondTheData() throws IOException {
        fill(10_000, 100);
        Map<String, String> info = info(client);
        ToDoubleFunction<String> field = name -> Double.parseDouble(info.get(name));

        assertThat(
                        Stream.of(
                                        "allocator_allocated",
                                        "allocator_active",
                                        "allocator_resident",
                                        "used_memory_rss")
                                .mapToDouble(field))
                .isSorted();
        assertThat(field.applyAsDouble("mem_fragmentation_ratio"))
                .isCloseTo(
                        field.applyAsDouble("used_memory_rss") / field.applyAsDouble("used_memory"),
                        within(0.01));
        assertThat(field.applyAsDouble("mem_fragmentation_bytes"))
                .isEqualTo(
                        Stream.of(
                                        "allocator_frag_bytes",
                                        "allocator_rss_bytes",
                                        "rss_overhead_bytes")
                                .mapToDouble(field)
                                .sum());
    }

    @Test
    void deletingMostKeysHasTheRestDefragmented() throws IOException {
        fill(20_000, 200);
        client.pipeline(
                IntStream.range(0, 20_000)
                        .filter(i -> i % 8 != 0)
                        .mapToObj(i -> "DEL key:" + i)
                        .toList());

        awaitPositive("active_defrag_hits", "active_defrag_key_hits", "total_active_defrag_time");
        client.call("FLUSHALL");
        client.await("INFO memory", "active_defrag_running:0");
        assertResets("active_defrag_hits", "total_active_defrag_time");
    }

    @Test
    void timeOverTheLimitIsCounted() throws IOException {
        fill(10_000, 200);
        client.call("CONFIG SET maxmemory 1mb");

        awaitPositive("current_eviction_exceeded_time", "total_eviction_exceeded_time");
        client.call("CONFIG SET maxmemory 0");
        client.await("INFO stats", "current_eviction_exceeded_time:0\r");
        assertResets("total_eviction_exceeded_time");
    }

    @Test
    void dueKeysAreStaleUntilTheyAreRemoved() throws IOException {
        client.pipeline(
                IntStream.range(0, 8000)
                        .mapToObj(i -> "SET key:" + i + " v EX " + (i % 2 == 0 ? 10 : 1000))
                        .toList());
        assertThat(number("expired_stale_perc")).isZero();
        client.call("CLIENT PAUSE 100000 WRITE"); // Nothing expires in a pause.
        now.addAndGet(20_000);

        assertThat(number("expired_stale_perc")).isBetween(30.0, 70.0);
        client.call("CLIENT UNPAUSE");
        client.await("DBSIZE", ":4000");
        assertThat(number("expired_stale_perc")).isZero();
        awaitPositive("expire_cycle_cpu_milliseconds");
    }

    @Test
    void roundOfExpiryThatIsHeldUpReachesItsTimeCap() throws IOException {
        InlineClient.awaitThat(
                "a round waits for a script",
                () -> {
                    client.call("EVAL \"for i = 1, 2e7 do end\" 0");
                    return number("expired_time_cap_reached_count") > 0;
                });

        assertThat(number("expire_cycle_cpu_milliseconds")).isGreaterThanOrEqualTo(25);
    }

    @Test
    void watchedKeysAndWaitsWithATimeoutAreCounted() throws IOException {
        try (InlineClient patient = server.newClient();
                InlineClient impatient = server.newClient()) {
            patient.call("WATCH a b");
            impatient.call("WATCH b c");
            patient.send(List.of("BLPOP queue 0"));
            impatient.send(List.of("BLPOP queue 1000"));

            client.await("INFO clients", "blocked_clients:2\r\nclients_in_timeout_table:1\r");
            assertThat(number("total_watched_keys")).isEqualTo(3);
        }
        client.await("INFO clients", "clients_in_timeout_table:0");
        client.await("INFO clients", "total_watched_keys:0");
    }

    @Test
    void largestBuffersAreRememberedAfterTheirClientsHaveGone() throws IOException {
        client.call("SETRANGE long 1000000 x");
        try (InlineClient writer = server.newClient();
                InlineClient reader = server.newClient()) {
            writer.send(List.of("*2", "$4", "ECHO", "$900000", "x".repeat(500_000)));
            reader.send(Collections.nCopies(40, "GET long"));

            InlineClient.awaitThat(
                    "both buffers are seen",
                    () ->
                            number("client_recent_max_input_buffer") > 500_000
                                    && number("client_recent_max_output_buffer") > 500_000);
            assertThat(client.call("CLIENT LIST"))
                    .contains(" events=rw ", " events=r ")
                    .containsPattern(" rbp=\\d{7} ");
        }
        client.await("INFO clients", "connected_clients:1");
        assertThat(number("client_recent_max_input_buffer")).isGreaterThan(500_000);
    }

    @Test
    void readsWritesAndReplyBuffersOfAClientThatHasGoneAreCountedOnce() throws IOException {
        try (InlineClient other = server.newClient()) {
            other.call("SETRANGE long 1000000 x");
            for (int i = 0; i < 50; i++) {
                other.call("GET long");
            }
            awaitPositive("instantaneous_input_kbps", "instantaneous_output_kbps");
        }

        client.await("INFO stats", "reply_buffer_shrinks:50\r");
        assertThat(number("reply_buffer_expands")).isBetween(50.0, 60.0);
        assertThat(number("total_reads_processed"))
                .isBetween(51.0, number("total_commands_processed") + 1);
        assertThat(number("total_writes_processed")).isGreaterThan(400);
        assertResets("reply_buffer_shrinks");
    }

    @Test
    void restoredPayloadsAreCounted() throws IOException {
        client.pipeline(
                List.of(
                        "SET k v",
                        "EVAL \"redis.call('RESTORE', 'copy', 0, redis.call('DUMP', 'k'))\" 0",
                        "RESTORE other 0 nonsense"));

        assertThat(number("dump_payload_sanitizations")).isEqualTo(1);
        assertResets("dump_payload_sanitizations");
    }

    @Test
    void replicationHasItsOwnRates() throws IOException {
        try (TestServer replica = new TestServer(new MemoryDisk(2))) {
            replica.client.call("REPLICAOF 127.0.0.1 " + server.server.port());

            InlineClient.awaitThat(
                    "both ends have a rate",
                    () -> {
                        fill(1, 100);
                        return number("instantaneous_output_repl_kbps") > 0
                                && !info(replica.client)
                                        .get("instantaneous_input_repl_kbps")
                                        .equals("0.00");
                    });
        }
    }

    @Test
    void primarysCommandThatFailsIsAnUnexpectedError() throws IOException {
        try (FakePrimary primary = new FakePrimary()) {
            primary.lead(client, FakePrimary.snapshotAfter(List.of("SET k 1")));
            primary.stream("INCR k", "LPUSH k x");
            client.await("ROLE", "halted");
        }

        assertThat(number("unexpected_error_replies")).isEqualTo(1);
        assertResets("unexpected_error_replies");
    }

    @ParameterizedTest
    @CsvSource({
        "BGSAVE, rdb_saves, rdb_last_cow_size",
        "BGREWRITEAOF, aof_rewrites, aof_last_cow_size"
    })
    void snapshotShowsItsProgressAndTheOldValuesThatItKeeps(
            String command, String runs, String lastSize) throws IOException {
        fill(20_000, 200);
        Stall stall = new Stall(disk, Duration.ofMinutes(1));
        stall.at("write", ".rdb");
        client.call(command);
        stall.reached.join();
        fill(20_000, 10);

        assertThat(number("current_save_keys_total")).isEqualTo(20_000);
        assertThat(number("current_save_keys_processed")).isBetween(1.0, 19_000.0);
        assertThat(number("current_fork_perc"))
                .isCloseTo(number("current_save_keys_processed") / 200, within(0.01));
        assertThat(number("current_cow_size"))
                .isGreaterThan(200_000)
                .isEqualTo(number("current_cow_peak"));
        stall.succeeds.complete(true);
        client.await("INFO persistence", runs + ":1");
        assertThat(number(lastSize)).isGreaterThan(200_000);
        assertThat(number("current_cow_peak") + number("current_save_keys_total")).isZero();
    }

    @Test
    void keysOfTheLoadedSnapshotAreCounted() throws IOException {
        fill(123, 1);
        client.call("BGREWRITEAOF");
        client.awaitRewrite();
        client.call("SET later v");

        try (TestServer restarted = new TestServer(disk.afterKill())) {
            assertThat(info(restarted.client)).containsEntry("rdb_last_load_keys_loaded", "123");
        }
    }

    @Test
    void writesThatTheLogLacksAreItsBuffer() throws IOException {
        client.call("SET first v");
        Stall stall = new Stall(disk, Duration.ofMinutes(1));
        stall.at("write", "incr.aof");
        fill(1, 300);

        assertThat(number("aof_buffer_length"))
                .isGreaterThan(300)
                .isEqualTo(number("mem_aof_buffer"));
        stall.succeeds.complete(true);
        client.await("INFO persistence", "aof_buffer_length:0\r");
    }

    @Test
    void syncThatHangsIsPending() throws IOException {
        Stall stall = new Stall(disk, Duration.ofMinutes(1));
        stall.at("sync", "incr.aof");
        client.call("SET k v");
        stall.reached.join();

        assertThat(number("aof_pending_bio_fsync")).isEqualTo(1);
        stall.succeeds.completeOnTimeout(true, 2100, TimeUnit.MILLISECONDS);
        awaitPositive("aof_delayed_fsync");
        client.await("INFO persistence", "aof_pending_bio_fsync:0");
        assertResets("aof_delayed_fsync");
    }

    @Test
    void serverSectionNamesTheProgramAndItsListener() throws IOException {
        Map<String, String> info = info(client);

        assertThat(Path.of(info.get("executable"))).isExecutable();
        assertThat(info)
                .containsEntry("listener0", "name=tcp,bind=127.0.0.1,port=" + server.server.port())
                .containsEntry("process_supervised", "no");
    }

    private void fill(int keys, int valueBytes) throws IOException {
        String value = "v".repeat(valueBytes);
        client.pipeline(
                IntStream.range(0, keys).mapToObj(i -> "SET key:" + i + " " + value).toList());
    }

    private void awaitPositive(String... fields) throws IOException {
        for (String field : fields) {
            InlineClient.awaitThat(field + " is positive", () -> number(field) > 0);
        }
    }

    private void assertResets(String... fields) throws IOException {
        client.call("CONFIG RESETSTAT");
        for (String field : fields) {
            assertThat(number(field)).as(field).isZero();
        }
    }

    private double number(String field) throws IOException {
        return Double.parseDouble(info(client).get(field));
    }

    private static Map<String, String> info(InlineClient client) throws IOException {
        return client.call("INFO")
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
