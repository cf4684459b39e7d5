package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AggregateTest {
    private final SearchFixture server = new SearchFixture(builder -> builder.port(0));

    @BeforeEach
    void fill() {
        server.call("FT.CREATE idx PREFIX 1 d SCHEMA name TEXT SORTABLE kind TAG n NUMERIC");
        server.call("HSET d1 name Ant kind x n 10 extra a,b");
        server.call("HSET d2 name Bee kind y n 3 extra b");
        server.call("HSET d3 name Cat kind x n 8");
    }

    @AfterEach
    void close() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
                    * | [3, [], [], []]
                    * LIMIT 0 0 | [3]
                    ant LOAD * | [1, [name, Ant, kind, x, n, 10, extra, a,b]]
                    * LOAD 4 @__key name AS who LIMIT 1 1 | [3, [__key, d2, who, Bee]]
                    * SORTBY 2 @name DESC MAX 1 | [3, [name, cat]]
                    * LIMIT 1 1 SORTBY 4 @kind ASC @n DESC | [3, [kind, x, n, 8]]
                    * LOAD 1 extra SORTBY 2 @extra DESC | [3, [extra, b], [extra, a,b], []]
                    @n:[$a,9] PARAMS 2 a 4 DIALECT 2 VERBATIM TIMEOUT 0 APPLY @n/3 AS r | [1, [n, 8, r, 2.66666666667]]
                    * FILTER @n>5&&@kind=='x' GROUPBY 0 REDUCE COUNT 0 | [1, [__generated_aliascount, 2]]
                    * GROUPBY 0 REDUCE STDDEV 1 @n AS s REDUCE QUANTILE 2 @n 0.5 AS q | [1, [s, 3.60555127546, q, 8]]
                    * GROUPBY 0 REDUCE TOLIST 1 kind AS l REDUCE COUNT_DISTINCT 1 kind AS c | [1, [l, [x, y], c, 2]]
                    * GROUPBY 0 REDUCE FIRST_VALUE 4 name BY n ASC AS f REDUCE RANDOM_SAMPLE 2 n 5 AS r | [1, [f, bee, r, [10, 3, 8]]]
                    * LOAD 1 extra GROUPBY 1 @extra | [3, [extra, a,b], [extra, b], [extra, null]]
                    ant LOAD 1 extra APPLY split(@extra) AS a APPLY @a AS b GROUPBY 2 @a @b | [4, [a, a, b, a], [a, b, b, a], [a, a, b, b], [a, b, b, b]]
                    ant ADDSCORES SCORER DOCSCORE | [1, [__score, 1]]
                    * LOAD 1 extra FILTER !exists(@extra) | [1, []]
                    * APPLY @other AS a | -Property `other` not loaded nor in pipeline
                    * GROUPBY 1 @kind SORTBY 1 @n | -Property `n` not loaded nor in schema
                    * GROUPBY 1 kind | -Bad arguments for GROUPBY: Unknown property `kind`. Did you mean `@kind`?
                    * GROUPBY 0 REDUCE SUM 0 | -Missing arguments for SUM
                    * GROUPBY 0 REDUCE NONE 0 | -No such reducer: NONE
                    * GROUPBY 0 LOAD 1 n | -LOAD cannot be applied after projectors or reducers
                    * LOAD 1 extra FILTER @extra=='b' | -Could not find the value for a parameter name, consider using EXISTS if applicable for extra
                    """)
    void replies(String request, String reply) {
        Object[] words =
                Stream.of(request.split(" ")).map(word -> word.replace("$a,", "$a ")).toArray();
        assertThat(server.call("FT.AGGREGATE idx", words)).isEqualTo(reply);
    }

    @Test
    void resp3GivesMaps() throws IOException {
        assertThat(overSocket("HELLO 3", "FT.AGGREGATE idx ant LOAD 1 n WITHCURSOR"))
                .endsWith(
                        "*2 %5 +attributes *0 +format +STRING +results *1 %2 +extra_attributes %1"
                                + " $1 n $2 10 +values *0 +total_results :1 +warning *0 :0");
    }

    @Test
    void jsonGivesNumbersAndInDialect3EveryValue() {
        server.call("FT.CREATE j ON JSON SCHEMA $.a[*] AS a NUMERIC");
        server.call("JSON.SET j1 $ {\"a\":[2,5],\"b\":\"x\"}");
        assertThat(server.call("FT.AGGREGATE j * LOAD 4 a $.b AS b APPLY @a*2 AS c"))
                .isEqualTo("[1, [a, 2, b, x, c, 4]]");
        assertThat(server.call("FT.AGGREGATE j * LOAD 1 a APPLY @a*2 AS c DIALECT 3"))
                .isEqualTo("[1, [a, [2,5], c, 4]]");
    }

    @Test
    void groupsAgreeWithANaiveComputation() {
        Random random = new Random(18);
        Map<String, List<Integer>> numbers = new TreeMap<>();
        server.call("DEL d1 d2 d3");
        for (int i = 0; i < 1500; i++) {
            String kind = "k" + random.nextInt(40);
            int n = random.nextInt(2000) - 1000;
            server.call("HSET d" + i + " kind " + kind + " n " + n);
            numbers.computeIfAbsent(kind, absent -> new ArrayList<>()).add(n);
        }
        for (int round = 0; round < 20; round++) {
            int least = random.nextInt(2000) - 1000;
            int offset = random.nextInt(5);
            int count = 1 + random.nextInt(40);
            List<List<Object>> groups = new ArrayList<>();
            numbers.forEach(
                    (kind, all) -> {
                        List<Integer> kept =
                                all.stream()
                                        .filter(n -> n >= least)
                                        .map(n -> 2 * n + 1)
                                        .sorted()
                                        .toList();
                        if (!kept.isEmpty()) {
                            groups.add(
                                    List.of(
                                            "kind",
                                            kind,
                                            "c",
                                            kept.size(),
                                            "s",
                                            kept.stream().mapToInt(n -> n).sum(),
                                            "lo",
                                            kept.getFirst(),
                                            "hi",
                                            kept.getLast(),
                                            "q",
                                            kept.get((kept.size() - 1) / 2),
                                            "d",
                                            kept.stream().distinct().count()));
                        }
                    });
            groups.sort(Comparator.comparingInt(group -> -(int) group.get(3)));
            assertThat(
                            server.call(
                                    "FT.AGGREGATE idx * FILTER @n>="
                                            + least
                                            + " APPLY 2*@n+1 AS m GROUPBY 1 @kind REDUCE COUNT 0 AS"
                                            + " c REDUCE SUM 1 m AS s REDUCE MIN 1 m AS lo REDUCE"
                                            + " MAX 1 m AS hi REDUCE QUANTILE 2 m 0.5 AS q REDUCE"
                                            + " COUNT_DISTINCT 1 m AS d SORTBY 3 @c DESC @kind"
                                            + " LIMIT",
                                    offset,
                                    count))
                    .isEqualTo(
                            Stream.concat(
                                            Stream.of(groups.size()),
                                            groups.stream().skip(offset).limit(count))
                                    .toList()
                                    .toString());
        }
        assertThat(server.call("FT.AGGREGATE idx * LOAD 2 __key kind LIMIT 700 1"))
                .startsWith("[1500, [__key, d700,");
    }

    @Test
    void cursorPagesThroughOneInstant() {
        Object id = openCursor("");
        server.call("DEL d3");
        assertThat(server.call("FT.CURSOR READ idx", id)).isEqualTo("[[3, [n, 3]], " + id + "]");
        assertThat(server.call("FT.CURSOR READ idx", id, "COUNT", 5)).isEqualTo("[[3, [n, 8]], 0]");
        assertThat(server.call("FT.CURSOR READ idx", id)).isEqualTo("-Cursor not found, id: " + id);
    }

    @Test
    void cursorsAreLimitedAndGiveTheirMemoryBack() {
        List<Object> ids = IntStream.range(0, 128).mapToObj(i -> openCursor("")).toList();
        assertThat(server.call("FT.AGGREGATE idx * WITHCURSOR COUNT 1"))
                .contains("INDEX_CURSOR_LIMIT of 128");
        long full = server.usedMemory();
        ids.forEach(id -> assertThat(server.call("FT.CURSOR DEL idx", id)).isEqualTo("OK"));
        assertThat(server.call("FT.CURSOR DEL idx", ids.getFirst()))
                .isEqualTo("-Cursor does not exist");
        assertThat(server.usedMemory()).isLessThan(full);
    }

    @Test
    @Timeout(30)
    void idleCursorIsDroppedUnasked() throws InterruptedException {
        server.call("FT.AGGREGATE idx *");
        long before = server.usedMemory();
        Object id = openCursor(" MAXIDLE 1 APPLY '" + "x".repeat(60_000) + "' AS long");
        while (server.usedMemory() > before + 60_000) {
            Thread.sleep(10);
        }
        assertThat(server.call("FT.CURSOR READ idx", id)).startsWith("-Cursor not found");
    }

    @Test
    void userNeedsEveryKeyOfTheIndexEvenForACursor() throws IOException {
        server.call("FT.CREATE mine PREFIX 1 m SCHEMA n NUMERIC");
        server.call("ACL SETUSER reader on nopass %R~m* +@search");
        Object id = openCursor("");
        assertThat(overSocket("AUTH reader x", "FT.AGGREGATE mine *")).isEqualTo("*1 :0");
        for (String denied :
                List.of(
                        "FT.AGGREGATE idx *",
                        "FT.CURSOR READ idx " + id,
                        "FT.CURSOR DEL idx " + id,
                        "FT.SUGLEN d1")) {
            assertThat(overSocket("AUTH reader x", denied)).startsWith("-NOPERM");
        }
        assertThat(overSocket("AUTH reader x", "FT.CURSOR READ mine " + id))
                .startsWith("-Cursor not found");
    }

    @Test
    void endlessGroupingTimesOutAndGrowingStringIsRefused() {
        String lists =
                IntStream.range(0, 6)
                        .mapToObj(i -> " APPLY split('" + "a,".repeat(1000) + "') AS k" + i)
                        .collect(Collectors.joining());
        assertThat(
                        server.call(
                                "FT.AGGREGATE idx * TIMEOUT 50"
                                        + lists
                                        + " GROUPBY 6 @k0 @k1 @k2 @k3 @k4 @k5"))
                .isEqualTo("-Timeout limit was reached");
        assertThat(
                        server.call(
                                "FT.AGGREGATE idx ant"
                                        + " APPLY format('%s%s',@name,@name) AS name".repeat(40)))
                .contains("at most 16 MB");
        assertThat(server.call("FT.AGGREGATE idx *" + " FILTER 1".repeat(257)))
                .contains("at most 256 steps");
    }

    @Test
    void indexFilterFollowsWrites() {
        assertThat(server.call("FT.CREATE f FILTER @n> SCHEMA n NUMERIC"))
                .startsWith("-Syntax error");
        server.call(
                "FT.CREATE f FILTER @extra=='b'||(@n>5&&!startswith(@__key,'d1')) SCHEMA n"
                        + " NUMERIC");
        assertThat(server.call("FT.SEARCH f * NOCONTENT SORTBY n")).isEqualTo("[2, d2, d3]");
        server.call("HSET d1 extra b");
        server.call("HDEL d2 extra");
        assertThat(server.call("FT.SEARCH f * NOCONTENT SORTBY n")).isEqualTo("[2, d3, d1]");
    }

    private Object openCursor(String options) {
        return ((List<?>) server.reply("FT.AGGREGATE idx * LOAD 1 n WITHCURSOR COUNT 1" + options))
                .getLast();
    }

    private String overSocket(String first, String second) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.store.port())) {
            socket.getOutputStream()
                    .write(String.join("\r\n", first, second, "QUIT", "").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .replace("+OK", "")
                    .replace("\r\n", " ")
                    .strip();
        }
    }
}
