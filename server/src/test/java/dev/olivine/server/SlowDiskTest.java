package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What clients see while the disk is stuck at one step, and when that step then fails. A write
 * waits for the log, and can be undone, if the queue does not take it; {@link QueueTest} has the
 * other writes.
 */
class SlowDiskTest {
    private final MemoryDisk disk = new MemoryDisk(1);
    private final Stall stall = new Stall(disk, Duration.ofMinutes(2));

    @Test
    void underEverysecWritesAndRewritesGoOnWhileASyncHangs() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            stall.at("sync", "1.incr.aof");
            server.client.call("SET k 0");
            stall.reached.join();
            server.client.call("BGREWRITEAOF");
            for (int i = 1; i <= 200; i++) {
                assertThat(server.client.call("INCR k")).isEqualTo(":" + i);
            }
            try (TestServer restarted = new TestServer(disk.afterKill())) {
                assertThat(restarted.client.call("GET k")).isEqualTo("200");
            }
            stall.succeeds.complete(true);
        }
    }

    @Test
    void nobodySeesAWriteBeforeItIsSynced() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendfsync", "always");
                InlineClient writer = server.newClient();
                InlineClient reader = server.newClient()) {
            stall.at("sync", "incr.aof");
            writer.send(List.of("SET k new"));
            stall.reached.join();
            reader.send(List.of("GET k"));
            server.client.await("CLIENT LIST", "cmd=get");
            assertThat(writer.hasReply() || reader.hasReply()).isFalse();
            stall.succeeds.complete(true);
            assertThat(List.of(writer.read(), reader.read())).containsExactly("+OK", "new");
        }
    }

    @Test
    void whenTheWriteFailsItsClientHearsSoAndItsReadersSeeTheValueBefore() throws IOException {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk);
                InlineClient writer = server.newClient();
                InlineClient reader = server.newClient()) {
            writer.pipeline(List.of("SELECT 1", "SET k old"));
            stall.at("write", "incr.aof");
            writer.send(List.of("ECHO before", "SET k new", "GET k", "SELECT 0", "ECHO after"));
            stall.reached.join();
            reader.send(List.of("SELECT 1", "GET k"));
            server.client.await("CLIENT LIST", "cmd=get");
            stall.succeeds.complete(false);
            assertThat(
                            List.of(
                                    writer.read(),
                                    writer.read(),
                                    writer.read(),
                                    writer.read(),
                                    writer.read()))
                    .containsExactly(
                            "before",
                            "-MISCONF Errors writing to the AOF file: disk full",
                            "old",
                            "+OK",
                            "after");
            assertThat(List.of(reader.read(), reader.read())).containsExactly("+OK", "old");
            disk.fault = (_, _) -> {};
            writer.await("SET k later", "+OK");
        }
    }

    @Test
    void aServerStartsOnADiskWithNoRoomForAnotherFile() throws IOException {
        MemoryDisk full = new DirectoryBuilder().run("SET k v", "SAVE").disk;
        Set<Path> files = full.contents().keySet();
        full.fault =
                (step, file) -> {
                    if (step.equals("open") && !files.contains(file)) {
                        throw new IOException("No space left on device");
                    }
                };

        try (TestServer server = new TestServer(full)) {
            assertThat(server.client.pipeline(List.of("GET k"))).containsExactly("v");
        }
    }

    @Test
    void aKeyThatFallsDueWhileTheDiskIsFullDoesNotComeBack() throws IOException {
        disk.cannotMap();
        AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
        try (TestServer server = new TestServer(disk, now)) {
            server.client.call("SET visits 5 PX 100");
            stall.succeeds.complete(false);
            stall.at("write", "incr.aof");
            assertThat(server.client.call("INCR visits")).startsWith("-MISCONF");
            now.addAndGet(101);
            assertThat(server.client.call("GET visits")).isEqualTo("(nil)");
            disk.fault = (_, _) -> {};
            server.client.await("INCR visits", ":1");
        }
        try (TestServer server = new TestServer(disk, now)) {
            assertThat(server.client.state()).containsEntry("0/visits", List.of("1", ":-1"));
        }
    }

    @Test
    void failingSnapshotsStopWritesAndShutdownUntilOneSucceeds() throws IOException {
        try (TestServer server = new TestServer(disk, "--appendonly", "no")) {
            server.client.call("SET k v");
            stall.succeeds.complete(false);
            stall.at("write", "dump.rdb");
            assertThat(server.client.call("SHUTDOWN"))
                    .isEqualTo("-ERR Errors trying to SHUTDOWN. Check logs.");
            assertThat(server.client.call("SET k w")).startsWith("-MISCONF");
            assertThat(server.client.call("GET k")).isEqualTo("v");
            disk.fault = (_, _) -> {};
            assertThat(server.client.pipeline(List.of("SAVE", "SET k w"))).containsOnly("+OK");
        }
    }

    @Test
    void aShutdownThatWaitsBehindSwitchingTheLogOffSavesWhatCameAfterItsDump() throws IOException {
        try (TestServer server = new TestServer(disk);
                InlineClient switcher = server.newClient();
                InlineClient stopper = server.newClient()) {
            stall.at("sync", "dump.rdb");
            switcher.send(List.of("CONFIG SET appendonly no"));
            stall.reached.join();
            server.client.call("SET k late");
            stopper.send(List.of("SHUTDOWN"));
            server.client.await("CLIENT LIST", "cmd=shutdown");
            stall.succeeds.complete(true);
            server.server.awaitStopRequest();
        }
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.call("GET k")).isEqualTo("late");
        }
    }

    @Test
    void aTransactionsMessageIsNeverSentIfItsWritesAreLost() throws IOException {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk);
                InlineClient writer = server.newClient();
                InlineClient subscriber = server.newClient()) {
            subscriber.call("SUBSCRIBE c");
            writer.pipeline(List.of("MULTI", "PUBLISH c lost", "SET k v"));
            stall.at("write", "incr.aof");
            writer.send(List.of("EXEC"));
            stall.reached.join();
            server.client.call("PUBLISH c later");
            assertThat(subscriber.hasReply()).isFalse();
            stall.succeeds.complete(false);
            assertThat(writer.read()).asString().startsWith("-MISCONF");
            assertThat(subscriber.read()).isEqualTo(List.of("message", "c", "later"));
            disk.fault = (_, _) -> {};
        }
    }

    @Test
    void aWaiterWhosePopIsLostGetsAnErrorAndTheElementStays() throws IOException {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk);
                InlineClient writer = server.newClient();
                InlineClient waiter = server.newClient()) {
            writer.call("RPUSH staged job");
            waiter.send(List.of("BLPOP queue 0"));
            server.client.await("CLIENT LIST", "flags=b");
            stall.at("write", "incr.aof");
            writer.send(List.of("RENAME staged queue"));
            stall.reached.join();
            assertThat(waiter.hasReply()).isFalse();
            stall.succeeds.complete(false);
            assertThat(waiter.read()).asString().startsWith("-MISCONF");
            assertThat(server.client.call("LRANGE staged 0 -1")).isEqualTo("[job]");
            disk.fault = (_, _) -> {};
        }
    }

    @Test
    void nobodyGoesOnWaitingForAnElementThatALostPopHasGivenBack() throws IOException {
        disk.cannotMap();
        try (TestServer server = new TestServer(disk);
                InlineClient writer = server.newClient();
                InlineClient waiter = server.newClient()) {
            writer.call("RPUSH queue job");
            stall.at("write", "incr.aof");
            writer.send(List.of("LPOP queue"));
            stall.reached.join();
            waiter.send(List.of("BLPOP queue 0"));
            server.client.await("CLIENT LIST", "flags=b");
            stall.succeeds.complete(false);
            assertThat(waiter.read()).asString().startsWith("-MISCONF");
            assertThat(server.client.call("LRANGE queue 0 -1")).isEqualTo("[job]");
            disk.fault = (_, _) -> {};
        }
    }
}
