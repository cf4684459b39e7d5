package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

class RenamedCommandsTest {
    private static final String UNKNOWN = "-ERR unknown command";

    private final MemoryDisk disk = new MemoryDisk(1);

    @Test
    void aCommandAnswersOnlyToItsNewName() throws IOException {
        try (TestServer server = start("GET Fetch", "CONFIG c-0f9", "KEYS ''", "TRIMSLOTS ''")) {
            InlineClient client = server.client;
            client.call("SET k v");
            assertThat(client.pipeline(List.of("fETCH k", "C-0F9 GET timeout")))
                    .containsExactly("v", List.of("timeout", "0"));
            for (String old : List.of("GET k", "CONFIG GET timeout", "KEYS *", "\"\" *")) {
                assertThat(client.call(old)).startsWith(UNKNOWN);
            }
            assertThat(client.call("EVAL \"return redis.call('get', 'k')\" 0")).startsWith("-ERR");
            assertThat(client.call("COMMAND INFO get keys config|get"))
                    .isEqualTo("[(nil), (nil), (nil)]");
            assertThat(client.call("COMMAND INFO fetch")).startsWith("[[get, ");
            assertThat(client.call("COMMAND LIST FILTERBY PATTERN keys")).isEqualTo("[]");
        }
    }

    @Test
    void rulesAndStatisticsKeepTheUsualName() throws IOException {
        try (TestServer server = start("GET fetch", "KEYS ''")) {
            server.client.call("FETCH k");
            assertThat(server.client.call("INFO commandstats")).contains("cmdstat_get:calls=1");
            assertThat(server.client.call("ACL SETUSER default -get -keys")).isEqualTo("+OK");
            assertThat(server.client.call("FETCH k")).startsWith("-NOPERM");
        }
    }

    @Test
    void aWaitingReadThatRunsAgainKeepsItsNewName() throws IOException {
        try (TestServer server = start("XREADGROUP consume")) {
            server.client.call("XGROUP CREATE s g 0 MKSTREAM");

            assertThat(server.client.call("CONSUME GROUP g c CLAIM 1 BLOCK 210 STREAMS s >"))
                    .isEqualTo("(nil)");
            assertThat(server.client.call("INFO commandstats")).contains("xreadgroup:calls=3");
        }
    }

    @Test
    void theLogIsTheSameWhateverTheNames() throws IOException {
        // SET and APPEND trade names, so a request that was logged as it came would do harm.
        String[] renames = {
            "SET tmp",
            "APPEND set",
            "tmp append",
            "RPUSH push",
            "BLPOP pop",
            "XADD add",
            "MULTI begin",
            "FUNCTION fn",
            "DEL ''",
            "PEXPIREAT ''"
        };
        Map<String, List<Object>> state;
        try (TestServer server = start(renames)) {
            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "APPEND k a",
                                            "SET k b",
                                            "PUSH list 1 2",
                                            "POP list 0",
                                            "ADD stream * f v",
                                            "EXPIRE list 100",
                                            "BEGIN",
                                            "SET k c",
                                            "PUSH list 3",
                                            "EXEC",
                                            "EVAL \"return redis.call('set', 'k', 'd')\" 0",
                                            "FN LOAD \"#!lua name=lib\\n"
                                                + "redis.register_function('f', function() return 7"
                                                + " end)\"")))
                    .noneMatch(reply -> reply.toString().startsWith("-"));
            state = server.client.state();
            assertThat(server.client.call("GET k")).isEqualTo("abcd");
        }
        for (String[] names : List.of(new String[0], renames)) {
            try (TestServer server = start(names)) {
                assertThat(server.client.state()).isEqualTo(state);
                assertThat(server.client.call("FCALL f 0")).isEqualTo(":7");
            }
        }
    }

    @Test
    void aTransactionIsChargedForTheCopiesOfItsRenamedWrites() throws IOException {
        try (TestServer server = start("SET put");
                InlineClient writer = server.newClient()) {
            long usual = heldWhileQueueing(server, writer, "APPEND");
            assertThat(heldWhileQueueing(server, writer, "PUT") - usual)
                    .isBetween(900_000L, 1_100_000L);
            assertThat(heldWhileQueueing(server, writer, "APPEND") - usual).isLessThan(100_000);
        }
    }

    /** Runs a transaction of a million bytes, and returns the memory of clients before its EXEC. */
    private static long heldWhileQueueing(TestServer server, InlineClient writer, String command)
            throws IOException {
        writer.call("MULTI");
        for (int i = 0; i < 100; i++) {
            writer.call(command + " k " + "x".repeat(10_000));
        }
        String info = server.client.call("INFO memory");
        assertThat(writer.call("EXEC")).doesNotContain("-");
        return Long.parseLong(info.replaceFirst("(?s).*mem_clients_normal:(\\d+).*", "$1"));
    }

    @Test
    void aPrimarysStreamKeepsTheUsualNames() throws IOException {
        try (FakePrimary primary = new FakePrimary();
                TestServer replica = start("INCR ''", "SET put")) {
            primary.lead(replica.client, FakePrimary.snapshotAfter(List.of()));
            primary.replicate("SET k 1");
            primary.replicate("INCR k");
            assertThat(replica.client.call("GET k")).isEqualTo("2");
        }
    }

    @Test
    void whatDoesTheSameAsHiddenCommandsIsDisabledUnlessItIsRenamed() throws IOException {
        try (TestServer server = start("FLUSHALL ''", "FLUSHDB wipe", "KEYS ''")) {
            assertThat(server.client.call("DELPREFIX a")).startsWith(UNKNOWN);
            assertThat(server.client.call("KEYRANGE - +")).isEqualTo("[]");
        }
        try (TestServer server = start("FLUSHALL ''", "FLUSHDB ''", "DELPREFIX drop")) {
            assertThat(server.client.call("DROP a")).isEqualTo(":0");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "FLUSHAL hunter, names no command",
        "config|get hunter, names no command",
        "GET set, another command has"
    })
    void aMistakeStopsTheStart(String rename, String reason) {
        assertThatIOException()
                .isThrownBy(() -> start(rename))
                .withMessageContaining(reason)
                .withMessageNotContaining("hunter");
    }

    private TestServer start(String... renames) throws IOException {
        return new TestServer(
                disk,
                Stream.of(renames)
                        .map(words -> "--rename-command " + words)
                        .toArray(String[]::new));
    }
}
