package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Collections are edited in place, so a command must not use what it read from a key once it has
 * changed that key. Tests run with freed bytes poisoned, which makes such a use show.
 */
class StoredViewsTest {
    /** Each has a place for its destination, and then names the source that may be that. */
    private static final List<String> STORES =
            List.of(
                    "SUNIONSTORE %s other set",
                    "SINTERSTORE %s set set",
                    "SDIFFSTORE %s set other",
                    "SDIFFSTORE %s set a b c d e f g other",
                    "SORT set ALPHA DESC STORE %s",
                    "SORT list ALPHA DESC STORE %s",
                    "ZUNIONSTORE %s 2 zset other",
                    "ZINTERSTORE %s 2 zset set",
                    "ZDIFFSTORE %s 9 zset a b c d e f g other",
                    "ZRANGESTORE %s zset 1 -2 REV",
                    "GEOSEARCHSTORE %s zset FROMLONLAT -180 -85 BYRADIUS 100 km");

    private final MemoryDisk disk = new MemoryDisk(1);

    @ParameterizedTest
    @ValueSource(ints = {20, 300})
    void resultIsTheSameWhenItReplacesItsSource(int size) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            for (String store : STORES) {
                fill(server, size);
                String source =
                        store.contains("zset") ? "zset" : store.contains("list") ? "list" : "set";
                assertThat(
                                Integer.parseInt(
                                        server.client.call(store.formatted("apart")).substring(1)))
                        .as(store)
                        .isGreaterThan(size / 2);
                server.client.call(store.formatted(source));

                var state = server.client.state();
                assertThat(state.get("0/" + source))
                        .as(store)
                        .isNotNull()
                        .isEqualTo(state.get("0/apart"));
            }
            assertReplays(server);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 300})
    void whatIsTakenOutIsRepliedAndLoggedAsItWas(int size) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            fill(server, size);
            InlineClient client = server.client;
            for (int i = 0; i < size; i++) {
                assertThat(client.call("LMOVE list list LEFT RIGHT")).isEqualTo(name(i));
            }
            for (int i = size - 1; i > size / 2; i--) {
                assertThat(client.call("RPOPLPUSH list list")).isEqualTo(name(i));
                client.call("HEXPIRE hash 100 FIELDS 1 " + name(i - 1));
                assertThat(client.call("HGETDEL hash FIELDS 2 %s %<s".formatted(name(i))))
                        .containsOnlyOnce(name(i));
                assertThat(client.call("ZPOPMAX zset")).contains(name(i));
            }
            String popped =
                    client.call("SPOP set")
                            + client.call("SPOP set 3")
                            + client.call("SPOP set " + size / 2);
            for (int i = 0; i < size; i++) {
                assertThat(client.call("SISMEMBER set " + name(i)))
                        .isEqualTo(popped.contains(name(i)) ? ":0" : ":1");
            }
            assertThat(client.call("SCARD set")).isEqualTo(":" + (size / 2 - 4));
            assertReplays(server);
        }
    }

    /** Each lookup of a large hash removes more of its expired fields, and at last the key. */
    @ParameterizedTest
    @ValueSource(strings = {"OBJECT IDLETIME hash", "MEMORY USAGE hash"})
    void aHashThatExpiresWhileItIsDescribedIsLoggedUnderItsName(String command) throws IOException {
        AtomicLong now = new AtomicLong(1_000_000);
        try (TestServer server = new TestServer(disk, now)) {
            fill(server, 1000);
            server.client.call("HEXPIRE hash 1 FIELDS 1000 " + repeat(1000, "%2$s"));
            now.addAndGet(2000);
            for (int i = 0; i < 3; i++) {
                assertThat(server.client.call(command)).doesNotStartWith("-");
            }
            server.client.call("RPUSH hash element");
            assertReplays(server);
        }
    }

    private void assertReplays(TestServer server) throws IOException {
        try (TestServer restarted = new TestServer(disk.afterKill())) {
            assertThat(restarted.client.state()).isEqualTo(server.client.state());
        }
    }

    private static void fill(TestServer server, int size) throws IOException {
        server.client.pipeline(
                List.of(
                        "FLUSHALL",
                        "SADD other " + name(1) + " stranger",
                        "SADD set " + repeat(size, "%2$s"),
                        "RPUSH list " + repeat(size, "%2$s"),
                        "HSET hash " + repeat(size, "%2$s %2$s"),
                        "ZADD zset " + repeat(size, "%d %s")));
    }

    private static String repeat(int count, String format) {
        return IntStream.range(0, count)
                .mapToObj(i -> format.formatted(i, name(i)))
                .collect(Collectors.joining(" "));
    }

    private static String name(int number) {
        return "<" + number + "x".repeat(number % 7) + ">";
    }
}
