package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Opens whole directories as the release d2dbf5f left them, which every later one must. Never write
 * them anew. Git keeps no times, so {@code modified-millis.txt} lists each file with its own.
 */
class ReleasedDirectoriesTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final String DEADLINE = ":4102444800000";

    /** The commands that show all that the directories hold, and their replies. */
    private static final Map<String, String> DATA =
            Map.of(
                    "DBSIZE", ":8",
                    "MGET s n", "[valued, 42]",
                    "PEXPIRETIME n", DEADLINE,
                    "LRANGE l 0 -1", "[a, b]",
                    "SORT t ALPHA", "[7, x]",
                    "ZRANGE z 0 -1 WITHSCORES", "[b, -inf, a, 1.5]",
                    "HPEXPIRETIME h FIELDS 2 kept due", "[:-1, " + DEADLINE + "]",
                    "XPENDING x g", "[:1, 1-1, 1-1, [[c, 1]]]",
                    "PFCOUNT p", ":3",
                    "FCALL answer 0", ":42");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "saved-then-written",
                "saved-then-killed",
                "imported-dump",
                "imported-log",
                "flushed-and-rewritten",
                "dump-only"
            })
    void itOpensWholeWhereItWasAndAsACopy(String name) throws IOException {
        for (boolean keepsTimes : List.of(true, false)) {
            MemoryDisk disk = directory(name, keepsTimes);
            for (String appendonly : List.of("yes", "yes", "no")) {
                try (TestServer server = new TestServer(disk, "--appendonly", appendonly)) {
                    for (String command : DATA.keySet()) {
                        assertThat(server.client.call(command))
                                .as(command)
                                .isEqualTo(DATA.get(command));
                    }
                    assertThat(server.client.pipeline(List.of("SELECT 1", "GET other")))
                            .endsWith("1");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itsOldDumpDoesNotBringFlushedDataBack(boolean keepsTimes) throws IOException {
        try (TestServer server = new TestServer(directory("saved-then-flushed", keepsTimes))) {
            assertThat(server.client.call("DBSIZE")).isEqualTo(":0");
        }
    }

    @Test
    void aDumpThatWasPutThereSinceIsNotPassedOver() throws IOException {
        MemoryDisk disk = directory("saved-then-written", true);
        disk.put(
                DirectoryBuilder.DUMP,
                Files.readAllBytes(RELEASED.resolve("saved-then-written/dump.rdb")));

        assertThatThrownBy(() -> new TestServer(disk).close())
                .hasMessageContaining("more than one data set");
    }

    private static MemoryDisk directory(String name, boolean keepsTimes) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        for (String line : Files.readAllLines(RELEASED.resolve("modified-millis.txt"))) {
            String[] words = line.split("[ /]", 3);
            if (words[1].equals(name)) {
                Path file = TestServer.DIRECTORY.resolve(words[2]);
                disk.put(file, Files.readAllBytes(RELEASED.resolve(name).resolve(words[2])));
                if (keepsTimes) {
                    disk.setModified(file, Instant.ofEpochMilli(Long.parseLong(words[0])));
                }
            }
        }
        assertThat(disk.contents()).isNotEmpty();
        return disk;
    }
}
