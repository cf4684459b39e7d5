package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.CollectionLimits;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs writes on collections that are at the limit on their size, which is lowered to reach it. */
class FullCollectionTest {
    private static final int LIMIT = 600;
    private static final String REFUSAL = "spread them over several keys";

    /** One of {@link WriteTemplates#KEYS}, with the commands that add to it and count it. */
    private record FilledKey(String name, String adder, String element, String counter) {}

    private static final List<FilledKey> COLLECTIONS =
            List.of(
                    new FilledKey("h", "HSET", "f# v", "HLEN"),
                    new FilledKey("l", "RPUSH", "e#", "LLEN"),
                    new FilledKey("s", "SADD", "m#", "SCARD"),
                    new FilledKey("z", "ZADD", "0 m#", "ZCARD"),
                    new FilledKey("g", "GEOADD", "9 9 m#", "ZCARD"));

    private final MemoryDisk disk = new MemoryDisk(1);
    private final WriteTemplates templates = new WriteTemplates(new Random(1), 0);
    private TestServer server;
    private InlineClient client;

    @BeforeEach
    void start() throws IOException {
        server = new TestServer(disk, "--appendonly", "no");
        client = server.client;
        limitTo(LIMIT, Long.MAX_VALUE);
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    /** {@link FullServerTest} makes sure that every write command has a template. */
    @Test
    void noWriteTakesACollectionPastItsLimit() throws IOException {
        List<String> refused = new ArrayList<>();
        int keySet = 0;
        for (String template : WriteTemplates.ADDITIONS) {
            fill(++keySet, LIMIT);
            long changes = changes();
            if (client.call(templates.fill(template, keySet)).endsWith(REFUSAL)) {
                refused.add(template.split(" ", -1)[0]);
                assertThat(changes()).as(template).isEqualTo(changes);
            }
            for (FilledKey collection : COLLECTIONS) {
                assertThat(size(collection, keySet)).as(template).isLessThanOrEqualTo(LIMIT);
            }
        }
        assertThat(refused).contains("HSET", "HSETEX", "LINSERT", "SADD", "ZINCRBY", "GEOADD");
    }

    @Test
    void aWriteThatWouldFitOnlyInPartChangesNothing() throws IOException {
        fill(1, LIMIT - 1);
        assertRefused(
                "HSET h1 x 1 y 2",
                "HSETEX h1 EX 9 FIELDS 2 x 1 y 2",
                "LPUSH l1 x y",
                "SADD s1 x y",
                "ZADD z1 1 x 2 y",
                "GEOADD g1 1 1 x 2 2 y");
        assertThat(client.call("SADD s1 x")).isEqualTo(":1");
        assertThat(client.call("SADD s1 y"))
                .isEqualTo(
                        "-ERR a set holds at most 600 elements, and this could pass that; "
                                + REFUSAL);
    }

    @Test
    void aMoveOrAResultThatDoesNotFitLeavesItsSourceAndItsDestination() throws IOException {
        fill(1, LIMIT);
        client.pipeline(List.of("SADD set x", "RPUSH list x", "SET kept v"));
        assertRefused(
                "SMOVE set s1 x",
                "LMOVE list l1 LEFT LEFT",
                "BRPOPLPUSH list l1 1",
                "SUNIONSTORE kept s1 set",
                "ZUNIONSTORE kept 2 z1 set",
                "SORT l1 ALPHA GET # GET # STORE kept");
        assertThat(client.pipeline(List.of("SMOVE s1 set a", "LMOVE l1 l1 LEFT RIGHT")))
                .containsExactly(":1", "a");
    }

    @Test
    void restoreRefusesAPayloadOverTheLimitBeforeItReplacesTheKey() throws IOException {
        fill(1, LIMIT);
        String payload =
                client.call("DUMP s1")
                        .chars()
                        .mapToObj("\\x%02x"::formatted)
                        .collect(Collectors.joining());
        limitTo(LIMIT - 1, Long.MAX_VALUE);
        assertRefused("RESTORE k1 0 \"" + payload + "\" REPLACE");
    }

    @Test
    void aHashWhoseSlabsAreFullTakesNoValueOrDeadlineButGivesFieldsUp() throws IOException {
        limitTo(Integer.MAX_VALUE, 100_000);
        int fields = 0;
        while (client.call("HSET h f" + fields + " " + "v".repeat(100)).equals(":1")) {
            fields++;
        }
        assertThat(fields).isBetween(500, 1000);
        assertRefused("HSET h f0 " + "v".repeat(200), "HEXPIRE h 9 FIELDS 2 f0 f1");
        assertThat(client.call("HDEL h f0 f1")).isEqualTo(":2");
    }

    @Test
    void storedDataLoadsWhateverItsSize() throws IOException {
        client.call("CONFIG SET appendonly yes");
        fill(1, LIMIT);
        try (TestServer restarted =
                new TestServer(
                        disk.afterKill(),
                        new AtomicLong(TestServer.START_MILLIS),
                        loading ->
                                loading.keyspace()
                                        .limitCollections(new CollectionLimits(1, 1, 1)))) {
            assertThat(restarted.client.state()).isEqualTo(client.state());
        }
    }

    private void assertRefused(String... requests) throws IOException {
        Map<String, List<Object>> before = client.state();
        for (String request : requests) {
            assertThat(client.call(request)).as(request).endsWith(REFUSAL);
        }
        assertThat(client.state()).isEqualTo(before);
    }

    private void limitTo(int elements, long slabBytes) {
        server.server
                .keyspace()
                .limitCollections(new CollectionLimits(elements, slabBytes, elements));
    }

    private void fill(int keySet, int size) throws IOException {
        client.pipeline(
                WriteTemplates.KEYS.stream().map(key -> templates.fill(key, keySet)).toList());
        for (FilledKey collection : COLLECTIONS) {
            String elements =
                    IntStream.range(size(collection, keySet), size)
                            .mapToObj(i -> collection.element().replace("#", "" + i))
                            .collect(Collectors.joining(" "));
            client.call(collection.adder() + " " + collection.name() + keySet + " " + elements);
            assertThat(size(collection, keySet)).isEqualTo(size);
        }
    }

    private int size(FilledKey collection, int keySet) throws IOException {
        String reply = client.call(collection.counter() + " " + collection.name() + keySet);
        return Integer.parseInt(reply.substring(1));
    }

    private long changes() throws IOException {
        return Long.parseLong(
                client.call("INFO persistence")
                        .replaceFirst("(?s).*rdb_changes_since_last_save:(\\d+).*", "$1"));
    }
}
