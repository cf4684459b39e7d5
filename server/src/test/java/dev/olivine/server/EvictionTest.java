package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

class EvictionTest {
    private static final int LIMIT = 256 * 1024;
    private static final String VALUE = "v".repeat(200);
    private static final int HOT_KEYS = 50;

    private final MemoryDisk disk = new MemoryDisk(1);
    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "volatile-lru", "volatile-lfu"})
    void hotKeysSurviveAFloodOfWrites(String policy) throws IOException {
        try (TestServer server = start(policy)) {
            each(server, HOT_KEYS, i -> "SET hot" + i + " " + VALUE + " EX 100000");
            for (int round = 0; round < 40; round++) {
                now.addAndGet(1000);
                assertThat(each(server, HOT_KEYS, i -> "GET hot" + i)).containsOnly(VALUE);
                write(server, round, " EX 100000");
            }
            assertThat(stat(server, "evicted_keys")).isGreaterThan(2500);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "allkeys-lru",
                "allkeys-lfu",
                "allkeys-random",
                "volatile-lru",
                "volatile-lfu",
                "volatile-random",
                "volatile-ttl"
            })
    void memoryStaysNearTheLimitAndEvictedKeysStayGone(String policy) throws IOException {
        try (TestServer server = start(policy)) {
            for (int round = 0; round < 20; round++) {
                write(server, round, " EX 100000");
                assertThat(stat(server, "used_memory")).isLessThan(LIMIT + 2000);
            }
            assertThat(stat(server, "used_memory")).isGreaterThan(LIMIT - 2000);
            server.client.call("CONFIG SET maxmemory 0");
            // Reading waits for the log, which nobody has asked for the timer's last eviction.
            var live = server.client.state();
            try (TestServer restarted = new TestServer(disk.afterKill(), now)) {
                assertThat(restarted.client.state()).hasSizeLessThan(1500).isEqualTo(live);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "volatile-lru",
                "volatile-lfu",
                "volatile-lrm",
                "volatile-random",
                "volatile-ttl"
            })
    void aVolatilePolicyTakesOnlyKeysWithATtlAndThenRefusesWrites(String policy)
            throws IOException {
        try (TestServer server = start(policy)) {
            each(server, 20, i -> "SET brief" + i + " " + VALUE + " EX 100000");
            List<Object> replies = each(server, 1500, i -> "SET lasting" + i + " " + VALUE);
            long stored = replies.stream().filter("+OK"::equals).count();
            assertThat(replies.getLast().toString()).startsWith("-OOM");
            assertThat(server.client.call("DBSIZE")).isEqualTo(":" + stored);
            assertThat(stat(server, "evicted_keys")).isEqualTo(20);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lrm", "volatile-lrm"})
    void underLrmWritesSaveAKeyAndReadsDoNot(String policy) throws IOException {
        try (TestServer server = start("allkeys-lru")) {
            each(server, HOT_KEYS, i -> "SET read" + i + " " + VALUE + " EX 100000");
            each(server, HOT_KEYS, i -> "SET written" + i + " 0 EX 100000");
            server.client.call("CONFIG SET maxmemory-policy " + policy);
            for (int round = 0; round < 40; round++) {
                now.addAndGet(1000);
                each(server, HOT_KEYS, i -> "GET read" + i);
                each(server, HOT_KEYS, i -> "INCR written" + i);
                write(server, round, " EX 100000");
            }
            assertThat(each(server, HOT_KEYS, i -> "GET written" + i)).containsOnly("40");
            assertThat(each(server, HOT_KEYS, i -> "EXISTS read" + i))
                    .filteredOn(":1"::equals)
                    .hasSizeLessThan(HOT_KEYS / 10);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SET k 1, TOUCH k, 7",
        "SET k 1, SET k 2 NX, 7",
        "SET k 1, PERSIST k, 7",
        "SADD k a, SADD k a, 7",
        "SET k 1, SET k 2, 0",
        "SET k 1, EXPIRE k 100, 0",
        "SADD k a, SADD k b, 0",
        "HSET k a 1, HEXPIRE k 100 FIELDS 1 a, 0",
        "RPUSH k a b %s, LPOP k, 0",
        "XADD k 1-1 a b, XGROUP CREATE k group 0, 0"
    })
    void underLrmOnlyAChangeEndsAKeysIdleTime(String making, String command, int idleSeconds)
            throws IOException {
        try (TestServer server = start("allkeys-lrm")) {
            server.client.pipeline(
                    List.of("CLIENT NO-TOUCH ON", making.formatted(VALUE.repeat(100))));
            now.addAndGet(7000);
            assertThat(server.client.call(command)).doesNotStartWith("-");
            assertThat(server.client.call("OBJECT IDLETIME k")).isEqualTo(":" + idleSeconds);
            server.client.pipeline(List.of("CONFIG SET maxmemory-policy allkeys-lru", "TOUCH k"));
            assertThat(server.client.call("OBJECT IDLETIME k")).isEqualTo(":0");
        }
    }

    @Test
    void volatileTtlTakesTheKeysThatAreNearestToExpiry() throws IOException {
        try (TestServer server = start("volatile-ttl")) {
            each(server, HOT_KEYS, i -> "SET far" + i + " " + VALUE + " EX 100000");
            for (int round = 0; round < 20; round++) {
                write(server, round, " EX 1000");
            }
            assertThat(each(server, HOT_KEYS, i -> "EXISTS far" + i)).containsOnly(":1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RPUSH k %s", "SADD k %s", "HSET k %s v", "ZADD k 1 %s"})
    void growthInsideAKeyMeetsTheLimitAndIsGivenBack(String command) throws IOException {
        try (TestServer server = start("noeviction")) {
            long empty = stat(server, "used_memory");
            int writes = 0;
            while (server.server.keyspace().usedBytes() <= LIMIT) {
                assertThat(writes).isLessThan(LIMIT / VALUE.length());
                assertThat(server.client.call(command.formatted(writes++ + VALUE))).startsWith(":");
            }
            // Only one write crosses the limit. It may open a slab, of an eighth of the collection.
            assertThat(server.client.call(command.formatted(VALUE))).startsWith("-OOM");
            assertThat(stat(server, "used_memory")).isBetween((long) LIMIT, LIMIT + LIMIT / 8L);
            assertThat(server.client.pipeline(List.of("EXISTS k", "DEL k"))).containsOnly(":1");
            assertThat(stat(server, "used_memory")).isEqualTo(empty);
        }
    }

    @Test
    void aCachingClientHearsWhatItsWriteEvictedBeforeItsNextReply() throws IOException {
        try (TestServer server = start("volatile-random")) {
            InlineClient client = server.client;
            client.send(
                    List.of("HELLO 3", "CLIENT TRACKING ON", "SET cached v EX 1000", "GET cached"));
            while (!client.read().equals("v")) {
                // This passes over the earlier replies.
            }
            assertThat(client.call("SETBIT large " + 8 * LIMIT + " 0")).isEqualTo(":0");
            client.send(List.of("PING"));
            assertThat(List.of(client.read(), client.read(), client.read(), client.read()))
                    .containsExactly(">2", "invalidate", List.of("cached"), "+PONG");
        }
    }

    @Test
    void aLoweredLimitIsMetWithoutAWriteAndAbortsAWatch() throws IOException {
        try (TestServer server = start("allkeys-random")) {
            write(server, 0, "");
            server.client.pipeline(List.of("WATCH k0:0", "CONFIG SET maxmemory 1"));
            server.client.await("DBSIZE", ":0");
            assertThat(server.client.pipeline(List.of("MULTI", "EXEC")).getLast())
                    .isEqualTo("(nil)");
        }
    }

    @Test
    void objectTellsIdleTimeOrFrequencyByThePolicyAndIsNoUse() throws IOException {
        try (TestServer server = start("allkeys-lru")) {
            InlineClient client = server.client;
            client.call("SET k v");
            now.addAndGet(7000);
            assertThat(
                            client.pipeline(
                                    List.of(
                                            "OBJECT IDLETIME k",
                                            "EXISTS k",
                                            "TTL k",
                                            "OBJECT IDLETIME k",
                                            "TOUCH k",
                                            "OBJECT IDLETIME k")))
                    .containsExactly(":7", ":1", ":-1", ":7", ":1", ":0");
            assertThat(client.call("OBJECT FREQ k"))
                    .startsWith("-ERR An LFU maxmemory policy is not selected");
            client.pipeline(
                    List.of(
                            "CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0",
                            "SET new v",
                            "GET new",
                            "GET new"));
            assertThat(client.call("OBJECT FREQ new")).isEqualTo(":7");
            now.addAndGet(3 * 60_000);
            assertThat(client.call("OBJECT FREQ new")).isEqualTo(":4");
        }
    }

    private TestServer start(String policy) throws IOException {
        return new TestServer(disk, now, "--maxmemory", "" + LIMIT, "--maxmemory-policy", policy);
    }

    private static void write(TestServer server, int round, String options) throws IOException {
        assertThat(each(server, 100, i -> "SET k" + round + ":" + i + " " + VALUE + options))
                .containsOnly("+OK");
    }

    private static List<Object> each(TestServer server, int count, IntFunction<String> command)
            throws IOException {
        return server.client.pipeline(IntStream.range(0, count).mapToObj(command).toList());
    }

    private static long stat(TestServer server, String field) throws IOException {
        Matcher value = Pattern.compile(field + ":(\\d+)").matcher(server.client.call("INFO"));
        assertThat(value.find()).isTrue();
        return Long.parseLong(value.group(1));
    }
}
