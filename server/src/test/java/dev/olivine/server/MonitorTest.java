package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.Collections.nCopies;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

class MonitorTest {
    private TestServer server;
    private InlineClient client;
    private InlineClient monitor;

    @BeforeEach
    void start() throws IOException {
        server = new TestServer(new MemoryDisk(1), "--appendonly", "no", "--save", "");
        client = server.client;
        monitor = server.newClient();
        assertThat(monitor.call("MONITOR")).isEqualTo("+OK");
    }

    @AfterEach
    void stop() throws IOException {
        monitor.close();
        server.close();
    }

    @Test
    void aLineHasTheTimeTheDatabaseTheClientAndQuotedWords() throws IOException {
        client.pipeline(List.of("SELECT 3", "ECHO \"a\\r\\n\\\"\\\\\\xff\\x00\""));
        assertThat(lines().get(1))
                .matches("\\+1800000000\\.000000 \\[3 127\\.0\\.0\\.1:\\d+] .*")
                .endsWith("] \"ECHO\" \"a\\r\\n\\\"\\\\\\xff\\x00\"");
    }

    @Test
    void transactionsAndScriptsShowWhatTheyRun() throws IOException {
        client.pipeline(
                List.of(
                        "MULTI",
                        "INCR n",
                        "EVAL \"redis.call('get','n')\" 0",
                        "EXEC",
                        "CONFIG GET port",
                        "GET"));
        assertThat(lines())
                .map(line -> line.replaceFirst(".*?\\[0 (127.*?] )?", ""))
                .containsExactly(
                        "\"MULTI\"",
                        "\"INCR\" \"n\"",
                        "\"EVAL\" \"redis.call('get','n')\" \"0\"",
                        "lua] \"get\" \"n\"",
                        "\"EXEC\"");
    }

    @Test
    void noPasswordReachesAMonitorOrALog() throws IOException {
        List<String> requests =
                List.of(
                        "CONFIG SET slowlog-log-slower-than 0 commandlog-request-larger-than 0",
                        "AUTH hunter2",
                        "AUTH someone hunter2 hunter2",
                        "HELLO 2 auth someone hunter2 SETNAME shown",
                        "HELLO 2 AUTH hunter2",
                        "HELLO 2 AUTH someone two hunter2",
                        "COMMAND GETKEYS AUTH hunter2",
                        "COMMAND GETKEYSANDFLAGS AUTH hunter2",
                        "MIGRATE 127.0.0.1 " + server.server.port() + " absent 0 1 AUTH me hunter2",
                        "CONFIG SET timeout 77 TLS-KEY-FILE-PASS hunter2",
                        "CONFIG SET requirepas hunter2",
                        "CONFIG SET masterauth hunter2",
                        "CONFIG SET requirepass two hunter2",
                        "CONFIG SET timeout requirepass hunter2",
                        "MIGRATE 127.0.0.1 " + server.server.port() + " absent 0 1 AUTH hunter2",
                        "MIGRATE 127.0.0.1 "
                                + server.server.port()
                                + " absent 0 1 AUTH2 me hunter2",
                        "ACL SETUSER someone on >hunter2",
                        "ACL DRYRUN someone AUTH hunter2",
                        "MULTI",
                        "CONFIG SET requirepass hunter2",
                        "AUTH hunter2",
                        "EXEC");
        client.pipeline(requests);
        assertThat(lines().toString()).contains("(redacted)", "shown").doesNotContain("hunter2");
        for (String log : List.of("SLOW", "LARGE-REQUEST")) {
            assertThat(client.call("COMMANDLOG GET -1 " + log))
                    .contains("timeout, 77, TLS-KEY-FILE-PASS, (redacted)")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aHugeRequestIsCutShort() throws IOException {
        client.call("EVAL \"redis.call('exists', string.rep('k', 3000000), 'a', 'b')\" 0");
        assertThat(lines().get(1))
                .hasSizeLessThan(1_100_000)
                .endsWith(" more bytes)\" \"... (2 more arguments)\"");
    }

    @Test
    void aMonitorThatNeverReadsIsDroppedAndStallsNobody() throws IOException {
        client.call("CONFIG SET client-output-buffer-limit \"pubsub 1mb 0 0\"");
        assertThat(client.call("CLIENT LIST")).contains(" flags=O ");
        List<String> batch = nCopies(100, "EXISTS " + "k".repeat(10_000));
        for (int i = 0; i < 200 && client.call("CLIENT LIST").contains("flags=O"); i++) {
            assertThat(client.pipeline(batch)).containsOnly(":0");
        }
        client.await("INFO stats", "client_output_buffer_limit_disconnections:1");
    }

    @Test
    void resetEndsMonitoringAndATransactionCannotBeginIt() throws IOException {
        assertThat(monitor.call("RESET")).isEqualTo("+RESET");
        assertThat(client.pipeline(List.of("MULTI", "MONITOR", "EXEC")).getLast())
                .hasToString("[-ERR MONITOR isn't allowed for DENY BLOCKING client]");
        assertThat(monitor.call("PING")).isEqualTo("+PONG");
    }

    private List<String> lines() throws IOException {
        client.call("ECHO the-end");
        List<String> lines = new ArrayList<>();
        do {
            lines.add(monitor.read().toString());
        } while (!lines.getLast().contains("the-end"));
        return lines.subList(0, lines.size() - 1);
    }
}
