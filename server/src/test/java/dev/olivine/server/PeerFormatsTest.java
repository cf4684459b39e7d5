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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SCRIPT LOAD return(1)",
                "script flush",
                "SCRIPT FLUSH ASYNC",
                "CLUSTER SETSLOT 7 STABLE"
            })
    void commandsThatChangeNoDataArePassedOverInALogAndInAStream(String command)
            throws IOException {
        String[] commands = {command, "MULTI", "INCR n", command, "EXEC", "INCR n"};
        put("appendonly.aof", resp(commands));
        try (TestServer server = new TestServer(disk);
                FakePrimary primary = new FakePrimary()) {
            assertThat(server.client.call("GET n")).isEqualTo("2");

            primary.lead(server.client, FakePrimary.snapshotAfter(List.of("SET n 10")));
            primary.replicate(commands);
            assertThat(server.client.call("GET n")).isEqualTo("12");
        }
    }

    @Test
    void execWithNoMultiIsPassedOver() throws IOException {
        put("appendonly.aof", resp("INCR n", "EXEC", "INCR n"));
        try (TestServer server = new TestServer(disk);
                FakePrimary primary = new FakePrimary()) {
            assertThat(server.client.call("GET n")).isEqualTo("2");

            primary.lead(server.client, FakePrimary.snapshotAfter(List.of("SET n 10")));
            primary.replicate("INCR n", "EXEC", "INCR n");
            assertThat(server.client.call("GET n")).isEqualTo("12");
        }
    }

    @Test
    void keyThatMigratedIntoAClustersNodeIsRestored() throws IOException {
        String seven = "\0\0017\013\0\363\265\262)\217KqN";
        put("appendonly.aof", resp("RESTORE-ASKING k 0 " + seven));

        assertThat(afterStart("GET k")).isEqualTo("7");
    }

    @Test
    void hexadecimalBoundThatRedisLoggedIsApplied() throws IOException {
        put("appendonly.aof", resp("ZADD z 1 a 15 b 16 c", "ZREMRANGEBYSCORE z 0x2 (0x10"));

        assertThat(afterStart("ZRANGE z 0 -1")).isEqualTo("[a, c]");
        assertThat(afterStart("ZREMRANGEBYSCORE z 0x2 0x10")).contains("not a float");
    }

    @Test
    void logWithATransactionForAMissingDatabaseIsRefusedWhole() {
        put("appendonly.aof", resp("SET a 1", "MULTI", "SELECT 20", "FLUSHDB", "EXEC"));

        assertRefusedUntouched("SELECT");
    }

    @Test
    void fieldsWhoseDeadlinesHavePassedReplayInTheFormsOfEarlierReleases() throws IOException {
        put(
                "appendonly.aof",
                resp(
                        "HSET h kept 1 counter 10",
                        "HPEXPIREAT h 5 FIELDS 2 kept counter",
                        "HPERSIST h FIELDS 1 kept",
                        "HINCRBY h counter 1",
                        "HPEXPIREAT h " + Long.MAX_VALUE + " FIELDS 1 counter"));

        assertThat(afterStart("HMGET h kept counter")).isEqualTo("[1, 11]");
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
