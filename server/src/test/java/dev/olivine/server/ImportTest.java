package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts on directories as the peers leave them. */
class ImportTest {
    private static final Path SINGLE = TestServer.DIRECTORY.resolve("appendonly.aof");
    private static final Path DUMP = TestServer.DIRECTORY.resolve("dump.rdb");
    private static final Path INCREMENT =
            TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");

    /** Version 3, with "long" compressed: 200 times "z". */
    private static final String RDB = "REDIS0003\0\4long\303\5\100\310\0z\340\276\0\377";

    private static final String COMMANDS =
            "#TS:1700000000\r\n"
                    + resp("set a 1", "MULTI", "incr a", "SELECT 1", "rpush list x", "EXEC");

    private static String resp(String... commands) {
        return Stream.of(commands)
                .map(command -> Bytes.of(Request.of(command.split(" ")).data()).toString())
                .collect(Collectors.joining());
    }

    private static MemoryDisk disk(Map<Path, String> files) {
        MemoryDisk disk = new MemoryDisk(1);
        files.forEach((file, text) -> disk.put(file, Bytes.of(text).array()));
        return disk;
    }

    private static MemoryDisk withDirectory(String increment) {
        return disk(
                Map.of(
                        TestServer.LOG_DIRECTORY.resolve("appendonly.aof.manifest"),
                        "file appendonly.aof.4.base.rdb seq 4 type b\n"
                                + "file appendonly.aof.1.incr.aof seq 1 type i startoffset 7\n",
                        TestServer.LOG_DIRECTORY.resolve("appendonly.aof.4.base.rdb"),
                        RDB,
                        INCREMENT,
                        increment));
    }

    private static MemoryDisk with(boolean singleFile, String commands) {
        return singleFile ? disk(Map.of(SINGLE, RDB + commands)) : withDirectory(commands);
    }

    private static String serve(MemoryDisk disk, String command, String... flags)
            throws IOException {
        try (TestServer server = new TestServer(disk, flags)) {
            return server.client.call(command);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLogIsImportedOnceAndItsOriginalIsKept(boolean singleFile) throws IOException {
        MemoryDisk disk = with(singleFile, COMMANDS);
        var originals =
                disk.contents().values().stream().filter(text -> !text.startsWith("file")).toList();
        assertThat(serve(disk, "INCR a")).isEqualTo(":3");
        assertThat(serve(disk, "INCR a", "--appendonly", "no")).isEqualTo(":4");
        assertThat(serve(disk, "MGET a long")).isEqualTo("[4, " + "z".repeat(200) + "]");
        assertThat(disk.contents().values()).containsAll(originals);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTransactionThatACrashCutShortIsLeftOut(boolean singleFile) throws IOException {
        for (int missing : new int[] {1, resp("EXEC").length(), 30}) {
            MemoryDisk disk = with(singleFile, COMMANDS.substring(0, COMMANDS.length() - missing));
            assertThatThrownBy(() -> serve(disk, "PING", "--aof-load-truncated", "no"))
                    .hasMessageContaining("torn");
            assertThat(serve(disk, "GET a")).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLogThatGrowsWhileItIsImportedIsLeftToItsWriter(boolean singleFile) {
        MemoryDisk disk = with(singleFile, COMMANDS);
        Path file = singleFile ? SINGLE : INCREMENT;
        byte[] grown = Bytes.of(disk.contents().get(file) + resp("set b 1")).array();
        disk.fault =
                (step, _) -> {
                    if (step.equals("write")) {
                        disk.put(file, grown);
                    }
                };
        var names = disk.contents().keySet();

        assertThatThrownBy(() -> serve(disk, "PING"))
                .hasMessageContaining("another server is writing");
        assertThat(disk.contents().keySet()).isEqualTo(names);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullDiskOrAnUnknownCommandLeavesThePeersFilesAsTheyWere(boolean singleFile) {
        MemoryDisk full = with(singleFile, COMMANDS);
        full.fault =
                (step, file) -> {
                    if (step.equals("write") && file.toString().endsWith(".rdb")) {
                        throw new IOException("No space left on device");
                    }
                };
        assertRefusedUntouched(full, "No space");
        assertRefusedUntouched(with(singleFile, COMMANDS + resp("JSON.SET doc $ 1")), "JSON.SET");
    }

    @Test
    void compressedValuesGoToDiskAsTheyAreImported() throws IOException {
        try (TestServer server =
                new TestServer(disk(Map.of(DUMP, RDB)), "--values-on-disk", "yes")) {
            assertThat(server.client.call("INFO")).contains("cold_values:1\r\n");
            assertThat(server.client.call("GET long")).isEqualTo("z".repeat(200));
        }
    }

    @Test
    void aGarbledLogIsLoadedOrRefusedAtAnOffset() throws IOException {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 100; round++) {
            char[] text = COMMANDS.toCharArray();
            text[random.nextInt(text.length)] = "*$#\r\n-09x\0".charAt(random.nextInt(10));
            MemoryDisk disk = with(random.nextBoolean(), new String(text));
            var before = disk.contents();
            try {
                assertThat(serve(disk, "STRLEN long")).isEqualTo(":200");
            } catch (UnreadableException e) {
                assertThat(disk.contents()).isEqualTo(before);
                refused++;
            }
        }
        assertThat(refused).isBetween(50, 99);
    }

    @Test
    void theDeadlinesOfFieldsAfterABaseAreCheckedLikeTheRestOfIt() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(
                    List.of("SELECT 2", "HSETEX h EX 100 FIELDS 2 a 1 b 2", "BGREWRITEAOF"));
            server.client.awaitRewrite();
        }
        Path base = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.2.base.rdb");
        String text = disk.contents().get(base);
        assertThat(text).startsWith("REDIS0011");
        for (String damaged :
                List.of(
                        text.substring(0, text.lastIndexOf("*2\r\n$6")),
                        text.replace("\r\n18", "\r\n19"))) {
            disk.put(base, Bytes.of(damaged).array());
            assertRefusedUntouched(disk, "deadlines of fields");
        }
    }

    private static void assertRefusedUntouched(MemoryDisk disk, String cause) {
        var before = disk.contents();
        assertThatThrownBy(() -> serve(disk, "PING")).hasMessageContaining(cause);
        assertThat(disk.contents()).isEqualTo(before);
    }
}
