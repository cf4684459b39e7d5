package dev.olivine.server;

import static dev.olivine.server.DirectoryBuilder.DUMP;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Once a flush can no longer be undone, no file that the server made holds the data. */
class FlushedDataTest {
    private static final Path INCREMENT =
            TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private MemoryDisk disk;

    /** Leaves the secret in the log, a dump, a repair's original and a torn tail. */
    @BeforeEach
    void spreadASecret() throws Exception {
        DirectoryBuilder directory =
                new DirectoryBuilder().run("SET k secret", "SAVE").run("SET k damaged");
        disk = directory.disk;
        disk.damage(INCREMENT, "damaged");
        TestServer.maintenance(disk, _ -> {}).check(true);
        directory.put(INCREMENT, disk.contents().get(INCREMENT) + "#F:secret").run("PING");
        assertThat(holders()).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"FLUSHALL", "FLUSHDB"})
    void bgrewriteaofRemovesItAtOnceAndSavesTheDumpAgain(String flush) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of(flush, "SET k later", "BGREWRITEAOF"));
            server.client.awaitRewrite();

            assertThat(holders()).isEmpty();
            assertThat(disk.contents().get(DUMP)).contains("later");
        }
    }

    @Test
    void aDumpThatCannotBeSavedAgainIsDeleted() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            disk.fault =
                    (step, file) -> {
                        if (step.equals("write") && file.endsWith("temp-dump.rdb")) {
                            throw new IOException("No space left on device");
                        }
                    };
            server.client.pipeline(List.of("FLUSHALL", "BGREWRITEAOF"));
            server.client.awaitRewrite();

            assertThat(holders()).isEmpty();
        }
    }

    @Test
    void afterAnAutomaticRewriteItGoesWithTheUndoTimeEvenAcrossARestart() throws IOException {
        try (TestServer server = new TestServer(disk, now, "--aof-rewrite-cron", "@every 1h")) {
            server.client.call("FLUSHALL");
            now.addAndGet(3_600_001);
            server.client.await("INFO persistence", "aof_rewrites:1");
        }
        assertThat(holders()).hasSize(4);

        now.addAndGet(Duration.ofDays(1).toMillis());
        try (TestServer _ = new TestServer(disk, now)) {
            InlineClient.awaitThat("the secret is gone", () -> holders().isEmpty());
        }
    }

    @Test
    void withTheLogOffItGoesWithTheNextSave() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendonly", "no")) {
            server.client.call("FLUSHALL");
            InlineClient.awaitThat("the secret is gone", () -> holders().isEmpty());
        }
    }

    @Test
    void aFlushFromBeforeTheLogWasSwitchedOnCountsToo() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendonly", "no", "--save", "")) {
            server.client.pipeline(List.of("FLUSHALL", "CONFIG SET appendonly yes"));
        }
        assertThat(holders()).contains(DUMP);

        try (TestServer server = new TestServer(disk)) {
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
            assertThat(holders()).isEmpty();
        }
    }

    @Test
    void soDoesOneInALogThatAPeerAddedTo() throws IOException {
        String flush = Bytes.of(Request.of("FLUSHALL").data()).toString();
        disk.put(INCREMENT, Bytes.of(disk.contents().get(INCREMENT) + flush).array());

        try (TestServer server = new TestServer(disk)) {
            assertThat(holders()).contains(DUMP);
            server.client.call("BGREWRITEAOF");
            server.client.awaitRewrite();
        }
        assertThat(holders()).allMatch(file -> file.getParent().endsWith("imported"));
    }

    @Test
    void checkFindsNoFaultAfterThatLogWasImportedAgain() throws Exception {
        String flush = Bytes.of(Request.of("FLUSHALL").data()).toString();
        String write = Bytes.of(Request.of("SET", "k", "v").data()).toString();
        Path next = INCREMENT.resolveSibling("appendonly.aof.2.incr.aof");
        List<String> report = new ArrayList<>();

        disk.put(INCREMENT, Bytes.of(disk.contents().get(INCREMENT) + flush).array());
        new TestServer(disk).close();
        assertThat(TestServer.maintenance(disk, report::add).check(false)).isTrue();
        disk.put(next, Bytes.of(disk.contents().get(next) + write).array());
        new TestServer(disk).close();

        assertThat(TestServer.maintenance(disk, report::add).check(false)).isTrue();
        assertThat(report).noneMatch(line -> line.startsWith("Kept from before"));
    }

    @Test
    void whatARepairCutOffAfterTheFlushWasReplacedStays() throws Exception {
        try (TestServer server = new TestServer(disk, now, "--aof-rewrite-cron", "@every 1h")) {
            server.client.call("FLUSHALL");
            now.addAndGet(3_600_001);
            server.client.await("INFO persistence", "aof_rewrites:1");
            server.client.call("SET k damaged");
            server.client.call("SET k given-up");
        }
        Path increment = INCREMENT.resolveSibling("appendonly.aof.2.incr.aof");
        Path original = Path.of(increment + ".damaged");
        disk.damage(increment, "damaged");
        TestServer.maintenance(disk, _ -> {}).check(true);
        disk.setModified(
                original, Instant.ofEpochMilli(now.addAndGet(Duration.ofDays(1).toMillis())));

        try (TestServer _ = new TestServer(disk, now)) {
            InlineClient.awaitThat("the secret is gone", () -> holders().isEmpty());
        }

        assertThat(disk.contents().get(original)).contains("given-up");
    }

    @Test
    void aRewriteWithNoFlushLeavesTheOtherFilesAlone() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of("DEL k", "BGREWRITEAOF"));
            server.client.awaitRewrite();
        }
        assertThat(holders()).hasSize(3);
    }

    @Test
    void checkNamesTheImportedFilesThatAFlushDoesNotReach() throws Exception {
        List<String> report = new ArrayList<>();
        TestServer.maintenance(
                        new DirectoryBuilder().peersLog("v").run("FLUSHALL").disk, report::add)
                .check(false);

        assertThat(report).anyMatch(line -> line.contains("appendonlydir/imported holds data"));
    }

    private List<Path> holders() {
        Map<Path, String> files = disk.contents();
        return files.keySet().stream().filter(file -> files.get(file).contains("secret")).toList();
    }
}
