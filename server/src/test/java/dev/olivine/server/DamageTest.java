package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Every byte of a small directory is flipped, and its log is cut at every length. */
@Tag("slow")
class DamageTest {
    private static final Path BASE = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.2.base.rdb");
    private static final Path INCREMENT =
            TestServer.LOG_DIRECTORY.resolve("appendonly.aof.2.incr.aof");

    private final MemoryDisk disk = new MemoryDisk(1);

    @BeforeEach
    void writeADirectory() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of("SET base 1 EX 100", "BGREWRITEAOF"));
            server.client.awaitRewrite();
            server.client.call("MSET a 1 b 1");
            server.client.call("MSET a 2 b 2");
        }
    }

    @Test
    void aFlippedByteBeforeTheLastFrameRefusesTheStartAndChangesNothing() {
        for (Path file : List.of(BASE, INCREMENT)) {
            String content = disk.contents().get(file);
            int end = file.equals(BASE) ? content.length() : content.lastIndexOf("#F:");
            for (int offset = 0; offset < end; offset++) {
                byte[] bytes = Bytes.of(content).array();
                bytes[offset] ^= (byte) (1 << (offset % 8));
                MemoryDisk damaged = with(file, bytes);
                Map<Path, String> before = damaged.contents();
                assertThatThrownBy(
                                () -> new TestServer(damaged).close(),
                                "offset %d of %s",
                                offset,
                                file)
                        .hasMessageContaining(file + " at offset ");
                assertThat(damaged.contents()).isEqualTo(before);
            }
        }
    }

    @Test
    void aLogCutAnywhereKeepsItsWholeFramesAndTakesMore() throws IOException {
        String content = disk.contents().get(INCREMENT);
        int first = content.indexOf("#F:");
        int second = content.indexOf("#F:", first + 1);
        int third = content.lastIndexOf("#F:");
        for (int length = first; length < content.length(); length++) {
            MemoryDisk torn = with(INCREMENT, Bytes.of(content.substring(0, length)).array());
            int whole = length < second ? first : length < third ? second : third;
            String expected = whole == first ? "(nil)" : whole == second ? "1" : "2";
            try (TestServer server = new TestServer(torn)) {
                server.client.call("SET later yes");
            }
            assertThat(torn.contents().getOrDefault(Path.of(INCREMENT + ".torn-" + whole), ""))
                    .isEqualTo(content.substring(whole, length));
            try (TestServer server = new TestServer(torn)) {
                assertThat(server.client.call("MGET base a b later"))
                        .isEqualTo(List.of("1", expected, expected, "yes").toString());
            }
        }
    }

    @Test
    void aTornTailIsRefusedWhenRepairIsSwitchedOff() {
        MemoryDisk torn =
                with(INCREMENT, Bytes.of(disk.contents().get(INCREMENT) + "#F:0").array());
        assertThatThrownBy(() -> new TestServer(torn, "--aof-load-truncated", "no").close())
                .hasMessageContaining("aof-load-truncated is no");
    }

    @Test
    void aDirectoryThatLacksAnyOneFileIsRefused() throws IOException {
        for (Path file :
                List.of(
                        BASE,
                        INCREMENT,
                        TestServer.LOG_DIRECTORY.resolve("appendonly.aof.manifest"))) {
            MemoryDisk lacking = disk.afterKill();
            lacking.delete(file);
            assertThatThrownBy(() -> new TestServer(lacking, "--appendonly", "no").close())
                    .hasMessageContaining(file.getFileName().toString());
        }
    }

    @Test
    void aLogIsRefusedUnderAnotherNameOrWithTooFewDatabases() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of("SELECT 5", "SET k v"));
        }
        assertThatThrownBy(() -> new TestServer(disk, "--appendfilename", "other.aof").close())
                .hasMessageContaining("appendfilename");
        assertThatThrownBy(() -> new TestServer(disk, "--databases", "2").close())
                .hasMessageContaining("DB index is out of range");
    }

    private MemoryDisk with(Path file, byte[] bytes) {
        MemoryDisk copy = disk.afterKill();
        copy.put(file, bytes);
        return copy;
    }
}
