package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.engine.memory.HeapPlan;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

/**
 * A start holds an element twice, so it is hardest when a long one fills the server. Each test
 * stores one in some way, and then starts on the smallest heap that could have accepted it.
 */
class LongElementsTest {
    private static final int MEGABYTE = 1 << 20;
    private static final String THIRD = "x".repeat(4 * MEGABYTE);
    private static final String[] NO_LOG = {"--appendonly", "no"};

    private final MemoryDisk disk = new MemoryDisk(1);

    /** An {@code @} stands for a third of the long text. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "RPUSH k @@@",
                "ZADD k 1 @@@",
                "HSET k f @@@",
                "XADD k * a @ b @ c @",
                "SET @@@ v",
                "SET k v;RENAME k @@@",
                "XGROUP CREATE k @@@ 0 MKSTREAM",
                "XGROUP CREATE k g 0 MKSTREAM;XREADGROUP GROUP g @@@ STREAMS k 0"
            })
    void aServerRestartsOnWhatAClientStored(String commands) throws IOException {
        long usedBytes;
        try (TestServer server = new TestServer(disk, NO_LOG)) {
            for (String command : commands.split(";", -1)) {
                assertThat(call(server.client, words(command))).doesNotStartWith("-");
            }
            usedBytes = save(server);
        }
        restartWithRoomFor(usedBytes);
    }

    @Test
    void aServerRestartsOnWhatRestoreStored() throws IOException {
        long usedBytes;
        try (TestServer server = new TestServer(disk, NO_LOG)) {
            call(server.client, words("SADD k @@@"));
            String payload = server.client.call("DUMP k");
            assertThat(call(server.client, "RESTORE", "k", "0", payload, "REPLACE"))
                    .isEqualTo("+OK");
            usedBytes = save(server);
        }
        restartWithRoomFor(usedBytes);
    }

    /** A script is admitted by the size of its request, and may then use the whole reserve. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "'SETRANGE', 'k', i * 2^20, 'x'",
                "'APPEND', 'k', word",
                "'XADD', 'k', '*', 'f', word:rep(4 * i)"
            })
    void aServerRestartsOnWhatAScriptGrewUntilItWasRefused(String arguments) throws IOException {
        String script =
                "local word = ('x'):rep(2^18) for i = 1, 1000 do redis.call(" + arguments + ") end";
        try (Server server = TestServer.openOwningHeap(disk, 96 * MEGABYTE);
                InlineClient client = new InlineClient(server.port())) {
            assertThat(call(client, "EVAL", script, "0")).startsWith("-OOM");
        }
        // The first start replays the script's commands, and the second loads their result.
        for (int start = 0; start < 2; start++) {
            try (Server server = TestServer.openOwningHeap(disk, 96 * MEGABYTE);
                    InlineClient client = new InlineClient(server.port())) {
                assertThat(client.call("DBSIZE")).isEqualTo(":1");
                client.call("BGREWRITEAOF");
                client.await("INFO persistence", "aof_rewrites:1");
                client.await("INFO persistence", "aof_rewrite_in_progress:0");
            }
        }
    }

    @Test
    void aReplicaRestartsOnWhatItsPrimarySent() throws IOException {
        long usedBytes;
        try (TestServer replica = new TestServer(disk, NO_LOG);
                FakePrimary primary = new FakePrimary()) {
            primary.lead(replica.client, FakePrimary.snapshotAfter(List.of()));
            primary.replicate("RPUSH k " + THIRD.repeat(3));
            usedBytes = save(replica);
        }
        restartWithRoomFor(usedBytes);
    }

    @Test
    void aFullReplicaSyncsAgainRatherThanLogACommandThatItCouldNotRead() throws IOException {
        try (Server replica = TestServer.openOwningHeap(disk, 128 * MEGABYTE, NO_LOG);
                InlineClient client = new InlineClient(replica.port());
                FakePrimary primary = new FakePrimary()) {
            primary.lead(client, FakePrimary.snapshotAfter(List.of()));
            String removal = "DEL none " + THIRD.repeat(5);
            primary.replicate(removal, "SETRANGE filler " + 62 * MEGABYTE + " x");
            try {
                primary.stream(removal);
            } catch (IOException e) {
                // The replica may hang up before it has read all of this.
            }
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
        }
    }

    private void restartWithRoomFor(long usedBytes) throws IOException {
        long heapBytes = MEGABYTE;
        while (HeapPlan.dedicated(heapBytes, false).ceilingBytes() < usedBytes) {
            heapBytes += MEGABYTE;
        }
        try (Server restarted = TestServer.openOwningHeap(disk, heapBytes, NO_LOG);
                InlineClient client = new InlineClient(restarted.port())) {
            assertThat(client.call("DBSIZE")).isEqualTo(":1");
        }
    }

    private static long save(TestServer server) throws IOException {
        assertThat(server.client.call("SAVE")).isEqualTo("+OK");
        return server.server.keyspace().usedBytes();
    }

    private static String[] words(String command) {
        return command.replace("@", THIRD).split(" ", -1);
    }

    private static String call(InlineClient client, String... words) throws IOException {
        StringBuilder request = new StringBuilder("*" + words.length);
        for (String word : words) {
            request.append("\r\n$").append(word.length()).append("\r\n").append(word);
        }
        return client.call(request.toString());
    }
}
