package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the peers and their tools put in files beside the data. */
class PeerFormatsTest {
    private final MemoryDisk disk = new MemoryDisk(1);

    @ParameterizedTest
    @ValueSource(strings = {"0123456789abcdef0123456789abcdef01234567", "\n", "\0\0\0\0\0\0\0\0"})
    void bytesAfterADumpsChecksumAreIgnored(String trailing) throws IOException {
        put("dump.rdb", FakePrimary.snapshotAfter(List.of("SET k v")) + trailing);

        assertThat(afterStart("GET k")).isEqualTo("v");
    }

    @Test
    void commandsAfterADumpAreNotDroppedInSilence() throws IOException {
        put("dump.rdb", FakePrimary.snapshotAfter(List.of("SET k v")) + resp("SET k newer"));

        assertRefusedUntouched("commands follow the snapshot");
    }

    @Test
    void anEarlyEndMarkInADumpWithNoChecksumIsDamage() {
        put("dump.rdb", "REDIS0003\0\1a\1x\377\1b\1y\377");

        assertRefusedUntouched("bytes follow the end mark");
    }

    private void put(String name, String content) {
        disk.put(TestServer.DIRECTORY.resolve(name), Bytes.of(content).array());
    }

    private String afterStart(String command) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            return server.client.call(command);
        }
    }

    private void assertRefusedUntouched(String cause) {
        var before = disk.contents();
        assertThatThrownBy(() -> afterStart("PING")).hasMessageContaining(cause);
        assertThat(disk.contents()).isEqualTo(before);
    }

    private static String resp(String... commands) {
        return Stream.of(commands)
                .map(command -> Bytes.of(Request.of(command.split(" ")).data()).toString())
                .collect(Collectors.joining());
    }
}
