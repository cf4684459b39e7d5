package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.Collections.nCopies;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

class WatchingTest {
    /** Runs for some milliseconds on any machine. */
    private static final String SLOW = "EVAL \"for i = 1, ARGV[1] do end\" 0 ";

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private TestServer server;
    private InlineClient client;

    @BeforeEach
    void start() throws IOException {
        server = new TestServer(new MemoryDisk(1), now);
        client = server.client;
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void callsFailuresAndRejectionsAreCountedApart() throws IOException {
        run("SET k v", "INCR k", "INCR", "LPUSH k x", "NOSUCH", "MULTI", "GET k", "EXEC");
        run("EVAL \"return redis.pcall('incr', 'k')\" 0");
        assertThat(client.call("INFO commandstats errorstats"))
                .containsPattern("cmdstat_incr:calls=2,.*,rejected_calls=1,failed_calls=2")
                .containsPattern("cmdstat_eval:calls=1,.*,rejected_calls=0,failed_calls=1")
                .containsPattern("cmdstat_get:calls=1,usec=\\d+,usec_per_call=\\d+\\.\\d\\d,")
                .contains("errorstat_ERR:count=4", "errorstat_WRONGTYPE:count=1");
        assertThat(client.call("INFO")).contains("# Errorstats").doesNotContain("cmdstat", "p50");

        run("CONFIG RESETSTAT");
        assertThat(client.call("INFO all")).doesNotContain("_incr", "errorstat_");
    }

    @Test
    void everyCallOfAHotCommandIsCountedThoughItsClientLeaves() throws IOException {
        for (int i = 0; i < 5; i++) {
            try (InlineClient other = server.newClient()) {
                other.pipeline(nCopies(3001, "PING"));
            }
        }
        List<String> requests = new ArrayList<>(nCopies(3001, "PING"));
        requests.add("INFO commandstats stats");
        assertThat(client.pipeline(requests).getLast().toString())
                .contains("cmdstat_ping:calls=18006,", "total_commands_processed:18006");
        client.await("LATENCY HISTOGRAM ping", "[ping, [calls, :18006,");
    }

    @Test
    void aSlowCallOfAHotCommandIsLogged() throws IOException {
        run("CONFIG SET slowlog-log-slower-than 1000 slowlog-max-len 10000");
        run("EVAL \"for i = 1, 300000 do redis.call('SADD', 'big', 'm' .. i) end\" 0");
        List<String> requests = new ArrayList<>(nCopies(3000, "SORT_RO none ALPHA"));
        requests.add("SORT_RO big ALPHA");
        client.pipeline(requests);
        assertThat(client.call("SLOWLOG GET -1")).contains("[SORT_RO, big, ALPHA]");
    }

    @Test
    void madeUpErrorCodesAreBoundedAndStayOneField() throws IOException {
        run("EVAL \"return redis.error_reply('A:#B x')\" 0");
        client.pipeline(
                IntStream.range(0, 200)
                        .mapToObj(i -> "EVAL \"return {err = ARGV[1] .. ' x'}\" 0 E" + i)
                        .toList());
        assertThat(client.call("INFO errorstats").lines())
                .hasSize(130)
                .contains("errorstat_A__B:count=1", "errorstat_ERRORSTATS_OVERFLOW:count=73");
    }

    @Test
    void percentilesFollowTheirSettings() throws IOException {
        run("PING", "CONFIG SET latency-tracking-info-percentiles \"0 99.990\"");
        assertThat(client.call("INFO latencystats"))
                .containsPattern("latency_percentiles_usec_ping:p0=[0-9.]+,p99.99=[0-9.]+\r");
        assertThat(client.call("LATENCY HISTOGRAM config nosuch"))
                .startsWith("[config|set, [calls, :1, histogram_usec, [:");
        run("CONFIG SET latency-tracking no", "ECHO x");
        assertThat(client.call("INFO latencystats")).doesNotContain("ping");
        assertThat(client.call("LATENCY HISTOGRAM echo")).isEqualTo("[]");
    }

    @Test
    void theSlowLogKeepsTheNewestEntriesCutShort() throws IOException {
        run("CLIENT SETNAME me", "CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 2");
        run("MULTI", "SADD s " + "x".repeat(130) + " m".repeat(40), "EXEC");
        assertThat(client.call("SLOWLOG GET"))
                .matches(
                        "\\[\\[:2, :1800000000, :\\d+, \\[SADD, .*, 127.0.0.1:\\d+, me], \\[:1, .*")
                .contains(
                        "x".repeat(128) + "... (2 more bytes), m",
                        "m, ... (12 more arguments)]",
                        "[MULTI]");
        run("CONFIG SET slowlog-log-slower-than -1", "SLOWLOG RESET");
        assertThat(client.call("SLOWLOG LEN")).isEqualTo(":0");
    }

    @Test
    void aLogStaysWithinItsMemoryWhateverItsLength() throws IOException {
        run("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 1000000");
        client.pipeline(nCopies(1000, "EXISTS" + (" " + "k".repeat(128)).repeat(31)));
        assertThat(Integer.parseInt(client.call("SLOWLOG LEN").substring(1))).isBetween(500, 900);
    }

    @Test
    void aBlockedCommandIsLoggedOnceItIsOver() throws IOException {
        run("CONFIG SET slowlog-log-slower-than 0");
        try (InlineClient other = server.newClient()) {
            other.send(List.of("BLPOP q 0"));
            client.await("INFO clients", "blocked_clients:1");
            assertThat(client.call("SLOWLOG GET -1")).doesNotContain("BLPOP");
            run("RPUSH q x");
            other.read();
            assertThat(client.call("SLOWLOG GET 1")).contains("[BLPOP, q, 0]");
        }
    }

    @Test
    void largeRequestsAndRepliesHaveTheirOwnLogs() throws IOException {
        run("CONFIG SET commandlog-request-larger-than 200 commandlog-reply-larger-than 300");
        run("SET k " + "x".repeat(300), "STRLEN k", "GET k");
        assertThat(client.call("COMMANDLOG GET -1 large-reply")).contains(":308, [GET, k]");
        assertThat(client.call("COMMANDLOG LEN large-request")).isEqualTo(":1");
        run("COMMANDLOG RESET LARGE-REQUEST");
        assertThat(client.call("COMMANDLOG LEN large-request")).isEqualTo(":0");
    }

    @Test
    void spikesAreKeptByEventAndSecond() throws IOException {
        assertThat(client.call("LATENCY DOCTOR")).contains("disabled");
        run("CONFIG SET latency-monitor-threshold 1", SLOW + 3_000_000, SLOW + 3_000_000);
        now.addAndGet(5000);
        run(SLOW + 3_000_000, "CONFIG SET latency-monitor-threshold 0");
        assertThat(client.call("LATENCY HISTORY command"))
                .matches("\\[\\[:1800000000, :\\d+], \\[:1800000005, :\\d+]]");
        assertThat(client.call("LATENCY LATEST")).contains("[command, :1800000005, ");
        assertThat(client.call("LATENCY GRAPH command")).contains("5 s ago", "#".repeat(50));
        assertThat(client.call("LATENCY DOCTOR")).contains("\ncommand: ", "SLOWLOG GET");
        assertThat(client.call("LATENCY RESET command nosuch command")).isEqualTo(":1");
        assertThat(client.call("LATENCY GRAPH command")).startsWith("-ERR No samples");
    }

    @Test
    void memoryReportsFollowTheData() throws IOException {
        run("SETRANGE k 3000000 x", "SET other x");
        assertThat(client.call("MEMORY STATS"))
                .containsPattern("total.allocated, :3\\d{6},")
                .contains("keys.count, :2,");
        assertThat(client.call("MEMORY DOCTOR")).startsWith("Nothing");
        run("CONFIG SET maxmemory 3mb");
        assertThat(client.call("MEMORY DOCTOR")).contains("of 3145728 bytes");
    }

    private void run(String... commands) throws IOException {
        client.pipeline(List.of(commands));
    }
}
