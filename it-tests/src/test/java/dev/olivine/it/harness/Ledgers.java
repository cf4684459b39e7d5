package dev.olivine.it.harness;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One writer's collections in a {@link Workload}: a packed and a paged one of each type. Each round
 * changes all of them, in ways that would show if a write were lost or done twice.
 */
final class Ledgers {
    /** A packed one keeps only the latest rounds. */
    private static final int WINDOW = 5;

    /** So long a number is too long for a packed hash, set or sorted set. */
    private static final String LONG_NUMBER = "%070d";

    /** Lists are packed by their whole size, so this begins the paged one. */
    private static final String LONG_ELEMENT = "0".repeat(9000);

    private static final int HLL_HEADER_BYTES = 16;

    private final String prefix;
    private final List<String> drawn = new ArrayList<>();

    Ledgers(String prefix) {
        this.prefix = prefix;
    }

    /** The requests of a round, which end its transaction. */
    String round(int number) {
        String name = LONG_NUMBER.formatted(number);
        return (number == 1 ? request("RPUSH", key("long-list"), LONG_ELEMENT) : "")
                + request("RPUSH", key("long-list"), number)
                + request("RPUSH", key("list"), number)
                + (number > WINDOW ? request("LPOP", key("list")) : "")
                + request("HINCRBY", key("long-hash"), name, 1)
                + request("HINCRBY", key("hash"), "rounds", 1)
                + request("ZINCRBY", key("long-zset"), number, name)
                + request("ZINCRBY", key("zset"), 1, "rounds")
                + request("SADD", key("long-set"), name)
                + request("SADD", key("set"), number)
                + request("SREM", key("set"), number - WINDOW)
                + request("GEOADD", key("places"), longitude(number), 0, "latest")
                + request("GEORADIUS", key("places"), 0, 0, 20_000, "km", "STORE", key("found"))
                + request("PFADD", key("seen"), number)
                + (number % 2 == 0 ? request("PFCOUNT", key("seen")) : "")
                + (number == 1
                        ? request("XGROUP", "CREATE", key("stream"), "g", 0, "MKSTREAM")
                        : "")
                + request("XADD", key("stream"), "MAXLEN", WINDOW, "1-*", "round", number)
                + request("XREADGROUP", "GROUP", "g", "c", "STREAMS", key("stream"), ">")
                + request("XREADGROUP", "GROUP", "g", "c", "STREAMS", key("stream"), 0)
                + (number > 2 ? request("XACK", key("stream"), "g", "1-" + (number - 3)) : "")
                + request("SADD", key("urn"), number, -number)
                + request("SPOP", key("urn"));
    }

    /** Takes the reply to a round's EXEC. */
    void acknowledge(ParsedReply exec) {
        drawn.add(exec.items().getLast().text());
    }

    /** Asserts that every collection holds just what so many rounds make. */
    void assertAfter(int rounds, Client client) {
        List<String> all = numbers(1, rounds, "%d");
        List<String> latest = numbers(Math.max(rounds - WINDOW + 1, 1), rounds, "%d");
        List<String> names = numbers(1, rounds, LONG_NUMBER);

        assertThat(client.call("LRANGE", key("long-list"), 1, -1).texts()).isEqualTo(all);
        assertThat(client.call("LRANGE", key("list"), 0, -1).texts()).isEqualTo(latest);

        assertThat(sorted(client.call("HKEYS", key("long-hash")))).isEqualTo(names);
        assertThat(client.call("HVALS", key("long-hash")).texts()).allMatch("1"::equals);
        assertThat(client.call("HGET", key("hash"), "rounds").number()).isEqualTo(rounds);

        List<String> scored = client.call("ZRANGE", key("long-zset"), 0, -1, "WITHSCORES").texts();
        assertThat(scored)
                .isEqualTo(
                        IntStream.range(0, 2 * rounds)
                                .mapToObj(i -> (i % 2 == 0 ? names : all).get(i / 2))
                                .toList());
        assertThat(client.call("ZSCORE", key("zset"), "rounds").number()).isEqualTo(rounds);

        assertThat(sorted(client.call("SMEMBERS", key("long-set")))).isEqualTo(names);
        assertThat(client.call("SMEMBERS", key("set")).texts()).hasSameElementsAs(latest);
        assertStreamAfter(rounds, client);

        // A replay that drew afresh would leave other members.
        Set<String> urn = new HashSet<>(client.call("SMEMBERS", key("urn")).texts());
        assertThat(urn).hasSize(rounds);
        assertThat(drawn).noneMatch(urn::contains);

        client.call("GEOADD", key("expected-places"), longitude(rounds), 0, "latest");
        assertThat(client.call("GEOPOS", key("found"), "latest"))
                .isEqualTo(client.call("GEOPOS", key("expected-places"), "latest"));
        client.callEach(rounds, i -> List.of("PFADD", key("expected-seen"), i + 1));
        assertThat(client.call("GETRANGE", key("seen"), HLL_HEADER_BYTES, -1))
                .isEqualTo(client.call("GETRANGE", key("expected-seen"), HLL_HEADER_BYTES, -1));
        client.call("DEL", key("expected-places"), key("expected-seen"));
    }

    private void assertStreamAfter(int rounds, Client client) {
        assertThat(client.call("XRANGE", key("stream"), "-", "+").items())
                .map(entry -> entry.item(1).item(1).text())
                .isEqualTo(numbers(Math.max(rounds - WINDOW + 1, 1), rounds, "%d"));
        if (rounds >= 2) {
            // Each is delivered once as new, and again in every round until it is acknowledged.
            assertThat(client.call("XPENDING", key("stream"), "g", "-", "+", 9).items())
                    .map(entry -> entry.item(0).text() + " x" + entry.item(3).text())
                    .containsExactly("1-" + (rounds - 2) + " x3", "1-" + (rounds - 1) + " x2");
        }
    }

    private static int longitude(int round) {
        return round % 170;
    }

    private String key(String name) {
        return prefix + ":" + name;
    }

    private static List<String> numbers(int first, int last, String format) {
        return IntStream.rangeClosed(first, last).mapToObj(format::formatted).toList();
    }

    private static List<String> sorted(ParsedReply reply) {
        return reply.texts().stream().sorted().toList();
    }
}
