package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

class HotKeysTest {
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @Test
    void everyCallOfABusyCommandIsPutDownToItsKey() throws IOException {
        try (TestServer server = start()) {
            InlineClient client = server.client;
            client.pipeline(Collections.nCopies(2000, "GET before"));
            client.call("HOTKEYS START METRICS 2 CPU NET COUNT 2");
            client.call("GET cold");
            long bytesPerCall = bytesOf(results(client), "cold");
            client.pipeline(Collections.nCopies(3000, "GET high"));
            client.pipeline(Collections.nCopies(1000, "GET warm"));
            client.pipeline(List.of("PING", "HOTKEYS STOP", "GET high"));

            Map<Object, Object> results = results(client);
            assertThat(results)
                    .containsEntry("tracking-active", ":0")
                    .containsEntry("selected-slots", List.of(List.of(":0", ":16383")))
                    .containsEntry("total-net-bytes", ":" + 4001 * bytesPerCall)
                    .containsEntry(
                            "by-net-bytes",
                            List.of(
                                    "high",
                                    ":" + 3000 * bytesPerCall,
                                    "warm",
                                    ":" + 1000 * bytesPerCall));
            assertThat((List<?>) results.get("by-cpu-time-us")).hasSize(4);
        }
    }

    @Test
    void aCommandIsSharedAmongItsKeysAndAScriptCountsForThoseItDeclares() throws IOException {
        try (TestServer server = start()) {
            InlineClient client = server.client;
            client.pipeline(
                    List.of(
                            "HOTKEYS START METRICS 1 NET",
                            "MSET a 1 b 2",
                            "MULTI",
                            "INCR queued",
                            "EXEC",
                            "EVAL \"return redis.call('get', 'inner')\" 1 declared",
                            "BLPOP waited 0.001"));
            Map<Object, Object> results = results(client);
            assertThat(results).doesNotContainKey("by-cpu-time-us");
            assertThat(pairs(results.get("by-net-bytes")))
                    .containsOnlyKeys("a", "b", "queued", "declared", "waited");
            assertThat(bytesOf(results, "a")).isEqualTo(bytesOf(results, "b"));
        }
    }

    @Test
    void samplingPutsDownAShareOfTheCallsAndCountsThemAll() throws IOException {
        try (TestServer server = start()) {
            server.client.call("HOTKEYS START METRICS 1 NET SAMPLE 10");
            server.client.pipeline(Collections.nCopies(3000, "GET k"));
            Map<Object, Object> results = results(server.client);
            long all = number(results.get("net-bytes-all-commands-all-slots"));
            assertThat(all % 3000).isZero();
            assertThat(bytesOf(results, "k")).isBetween(all / 20, all / 5);
        }
    }

    @Test
    void aCollectionEndsAfterItsDurationAndIsKeptUntilItIsReset() throws IOException {
        try (TestServer server = start()) {
            InlineClient client = server.client;
            assertThat(client.pipeline(List.of("HOTKEYS GET", "HOTKEYS STOP")))
                    .containsOnly("(nil)");
            client.pipeline(List.of("HOTKEYS START METRICS 1 NET DURATION 5", "GET k"));
            now.addAndGet(4999);
            assertThat(client.call("HOTKEYS START METRICS 1 NET")).endsWith("already in progress");
            assertThat(client.call("HOTKEYS RESET")).endsWith("stop tracking first");
            now.addAndGet(1);
            assertThat(client.call("HOTKEYS STOP")).isEqualTo("(nil)");
            now.addAndGet(1000);
            assertThat(results(client)).containsEntry("collection-duration-ms", ":5000");
            assertThat(bytesOf(results(client), "k")).isPositive();
            assertThat(client.pipeline(List.of("HOTKEYS RESET", "HOTKEYS GET")))
                    .containsExactly("+OK", "(nil)");
        }
    }

    @Test
    void aStartWithWrongArgumentsStartsNothing() throws IOException {
        Map<String, String> errors =
                Map.of(
                        "COUNT 1", "METRICS parameter is required",
                        "METRICS 2 CPU", "METRICS count does not match",
                        "METRICS 2 CPU CPU", "METRICS CPU defined more than once!",
                        "METRICS 1 DISK", "METRICS no valid metrics",
                        "METRICS 1 CPU COUNT 65", "COUNT must be between 1 and 64",
                        "METRICS 1 CPU SAMPLE 0", "SAMPLE ratio must be positive",
                        "METRICS 1 CPU DURATION", "syntax error",
                        "METRICS 1 CPU SLOTS 1 0", "SLOTS parameter cannot be used");
        try (TestServer server = start()) {
            for (Map.Entry<String, String> wrong : errors.entrySet()) {
                assertThat(server.client.call("HOTKEYS START " + wrong.getKey()))
                        .startsWith("-ERR " + wrong.getValue());
            }
            assertThat(server.client.call("HOTKEYS GET")).isEqualTo("(nil)");
        }
    }

    private TestServer start() throws IOException {
        return new TestServer(new MemoryDisk(1), now);
    }

    private static Map<Object, Object> results(InlineClient client) throws IOException {
        return pairs(((List<?>) client.pipeline(List.of("HOTKEYS GET")).getFirst()).getFirst());
    }

    private static long bytesOf(Map<Object, Object> results, String key) {
        return number(pairs(results.get("by-net-bytes")).get(key));
    }

    private static long number(Object reply) {
        return Long.parseLong(reply.toString().substring(1));
    }

    private static Map<Object, Object> pairs(Object reply) {
        List<?> words = (List<?>) reply;
        Map<Object, Object> pairs = new HashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            pairs.put(words.get(i), words.get(i + 1));
        }
        return pairs;
    }
}
