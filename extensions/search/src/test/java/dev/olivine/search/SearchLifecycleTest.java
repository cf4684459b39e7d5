package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.Olivine;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class SearchLifecycleTest {
    private static final String CREATE = "FT.CREATE idx PREFIX 1 d SCHEMA t TAG n NUMERIC";

    @Test
    void keyIsNotFoundHoweverItWent() {
        try (SearchFixture server = new SearchFixture()) {
            server.call(CREATE);
            IntStream.range(0, 9).forEach(i -> server.call("HSET d" + i + " t x n 1"));
            assertThat(server.keys("@t:{x}")).hasSize(9);

            server.call("DEL d0");
            server.call("SET d1 text");
            server.call("RENAME d2 elsewhere");
            server.call("MOVE d3 1");
            server.call("PEXPIRE d4 10");
            server.call("HPEXPIRE d5 10 FIELDS 1 t");
            server.call("HDEL d6 t n");
            server.call("RENAME d7 d9");
            assertThat(server.keys("@t:{x}")).containsExactly("d4", "d5", "d8", "d9");

            // A pause keeps the keys that expire from being removed, as on a replica.
            server.call("CLIENT PAUSE 60000 WRITE");
            server.nowMillis.addAndGet(11);
            assertThat(server.search("@t:{x}", "LIMIT 0 0")).isEqualTo("[2]");
            assertThat(server.keys("@n:[1 1]")).containsExactly("d5", "d8", "d9");
            server.call("CLIENT UNPAUSE");

            server.call("SWAPDB 0 1");
            assertThat(server.keys("*")).containsExactly("d3");
            server.call("FLUSHALL");
            assertThat(server.call("FT._LIST")).isEqualTo("[]");
        }
    }

    @Test
    void transactionAndScriptSeeTheirOwnWrites() {
        try (SearchFixture server = new SearchFixture()) {
            Stream.of(
                            "MULTI",
                            CREATE,
                            "HSET d1 t x",
                            "FT.SEARCH idx @t:{x} NOCONTENT",
                            "HSET d1 t y",
                            "FT.SEARCH idx @t:{x}")
                    .forEach(server::call);
            assertThat(server.call("EXEC")).isEqualTo("[OK, 1, [1, d1], 0, [0]]");

            Stream.of("MULTI", "HSET d2 t y", "FT.SEARCH idx @t:{y} NOCONTENT")
                    .forEach(server::call);
            assertThat(server.call("EXEC")).isEqualTo("[1, [2, d1, d2]]");
            assertThat(
                            server.call(
                                    "EVAL",
                                    "redis.call('DEL', 'd1') return redis.call('FT.SEARCH', 'idx',"
                                            + " '*')",
                                    0))
                    .isEqualTo("[1, d2, [t, y]]");
        }
    }

    @Test
    void definitionsSurviveTheLogAndARewrite(@TempDir Path directory) {
        String info;
        try (SearchFixture server = new SearchFixture(builder -> builder.directory(directory))) {
            server.call(
                    "FT.CREATE idx PREFIX 2 d e LANGUAGE german SCORE 0.5 NOHL STOPWORDS 1 und"
                        + " SCHEMA a AS b TEXT NOSTEM WEIGHT 2 SORTABLE t TAG SEPARATOR ;"
                        + " CASESENSITIVE v VECTOR HNSW 10 TYPE FLOAT16 DIM 3 DISTANCE_METRIC IP M"
                        + " 5 EPSILON 0.5");
            server.call("FT.ALTER idx SCHEMA ADD n NUMERIC SORTABLE g GEO INDEXMISSING");
            server.call("FT.ALIASADD nick idx");
            server.call("FT.SYNUPDATE idx g hut cap");
            server.call("HSET d1 a hut n 5");
            server.call("FT.CREATE doomed PREFIX 1 x SCHEMA a TEXT");
            server.call("HSET x1 a b");
            assertThat(server.call("FT.DROPINDEX doomed DD")).isEqualTo("OK");
            info = definitionOf(server);
        }
        for (int start = 0; start < 2; start++) {
            try (SearchFixture server =
                    new SearchFixture(builder -> builder.directory(directory))) {
                assertThat(server.call("FT.SEARCH nick", "cap @n:[5 5]", "NOCONTENT"))
                        .isEqualTo("[1, d1]");
                assertThat(definitionOf(server)).isEqualTo(info);
                assertThat(server.call("FT._LIST") + server.call("KEYS *")).isEqualTo("[idx][d1]");
                server.store.merge();
            }
        }
        assertThatThrownBy(() -> Olivine.open(directory)).hasMessageContaining("ft_index0");
    }

    @Test
    void replicaGetsIndexesFromASnapshotAndFromTheStream(@TempDir Path directory) {
        try (SearchFixture primary =
                        new SearchFixture(
                                builder ->
                                        builder.port(0).directory(directory.resolve("primary")));
                SearchFixture replica =
                        new SearchFixture(
                                builder ->
                                        builder.port(0).directory(directory.resolve("replica")))) {
            primary.call("CONFIG SET repl-diskless-sync-delay 0");
            primary.call(CREATE);
            primary.call("HSET d1 t x");
            replica.call("FT.CREATE stale SCHEMA t TAG");
            assertThat(replica.call("REPLICAOF 127.0.0.1 " + primary.store.port())).isEqualTo("OK");
            assertThat(primary.call("WAIT 1 30000"))
                    .as(() -> replica.call("INFO replication"))
                    .isEqualTo("1");

            // These are the forms in which Redis sends its changes.
            primary.call("_FT._CREATEIFNX second SCHEMA t TAG");
            primary.call("FT._CREATEIFNX second SCHEMA u TEXT");
            primary.call("FT._ALIASADDIFNX nick second");
            primary.call("FT._DROPINDEXIFX absent _FORCEKEEPDOCS");
            primary.call("HSET d2 t x");
            assertThat(primary.call("WAIT 1 30000"))
                    .as(() -> replica.call("INFO replication"))
                    .isEqualTo("1");

            assertThat(replica.call("FT._LIST")).isEqualTo("[idx, second]");
            assertThat(replica.keys("@t:{x}")).containsExactly("d1", "d2");
            assertThat(replica.call("FT.SEARCH nick @t:{x} LIMIT 0 0")).isEqualTo("[2]");
            assertThat(replica.call("FT.DROPINDEX idx")).contains("READONLY");
        }
    }

    @Test
    void indexCountsAsMemoryUntilItsKeysOrItselfAreGone() {
        try (SearchFixture server = new SearchFixture()) {
            long empty = server.usedMemory();
            fill(server, 3000);
            long keysOnly = server.usedMemory();
            server.call(CREATE);
            assertThat(server.keys("*")).hasSize(3000);
            assertThat(server.call("FT.INFO idx")).contains("indexing, 0, percent_indexed, 1");
            assertThat(server.usedMemory()).isGreaterThan(keysOnly + 3000 * 200);

            server.call("FT.DROPINDEX idx");
            assertThat(server.usedMemory()).isLessThan(keysOnly + 10_000);

            server.call(CREATE);
            assertThat(server.keys("*")).hasSize(3000);
            IntStream.range(0, 3000).forEach(i -> server.call("DEL d" + i));
            assertThat(server.keys("*")).isEmpty();
            assertThat(server.usedMemory()).isLessThan(empty + 100_000);
        }
    }

    @Test
    void evictedKeysLeaveTheIndex() {
        try (SearchFixture server =
                new SearchFixture(
                        builder ->
                                builder.set("maxmemory", "1mb")
                                        .set("maxmemory-policy", "allkeys-random"))) {
            server.call(CREATE);
            for (int i = 0; i < 2000; i++) {
                server.call("HSET d" + i + " t x padding", "p".repeat(1000));
            }
            server.call("CONFIG SET maxmemory 100mb");

            assertThat(server.keys("@t:{x}"))
                    .hasSizeLessThan(2000)
                    .hasSize(Integer.parseInt(server.call("DBSIZE")));
        }
    }

    @Test
    void userNeedsTheCategoryAndEveryPrefix() throws IOException {
        try (SearchFixture server = new SearchFixture(builder -> builder.port(0))) {
            server.call(CREATE);
            server.call("FT.CREATE wide SCHEMA t TAG");
            server.call("HSET d1 t x");
            server.call("ACL SETUSER reader on nopass %R~d* +@search");
            server.call("ACL SETUSER other on nopass ~* +@all -@search");
            assertThat(server.call("ACL DRYRUN other FT.SEARCH idx *")).contains("no permissions");

            assertThat(asReader(server, "FT.SEARCH idx * NOCONTENT")).isEqualTo("*2 :1 $2 d1");
            assertThat(asReader(server, "FT._LIST")).isEqualTo("*1 $3 idx");
            for (String denied :
                    List.of(
                            "FT.SEARCH wide *",
                            "FT.INFO wide",
                            "FT.TAGVALS wide t",
                            "FT.ALIASADD a wide",
                            "FT.DROPINDEX wide",
                            "FT.CREATE mine PREFIX 1 e SCHEMA t TAG",
                            "FT.DROPINDEX idx DD")) {
                assertThat(asReader(server, denied)).as(denied).contains("NOPERM");
            }
        }
    }

    @Test
    void slowQueryTimesOutAndHoldsUpNeitherWritesNorOtherQueries() throws Exception {
        try (SearchFixture server = new SearchFixture();
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            server.call(CREATE);
            fill(server, 20_000);
            String slow = "-@n:[-2 -1] ".repeat(30_000);
            assertThat(server.search(slow, "DIALECT 2 TIMEOUT 1"))
                    .contains("Timeout limit was reached");

            Future<?> running =
                    thread.submit(
                            () ->
                                    server.store.execute(
                                            "FT.SEARCH", "idx", slow, "DIALECT", 2, "TIMEOUT", 0));
            for (int i = 0; i < 200; i++) {
                server.call("HSET d0 t fresh" + i);
                assertThat(server.keys("@t:{fresh" + i + "}")).containsExactly("d0");
            }
            assertThat(running).isNotDone();
            server.call("FT.DROPINDEX idx");
            assertThatThrownBy(running::get).hasMessageContaining("index");
        }
    }

    @Test
    void eachOfSeveralClientsSeesItsOwnWritesAtOnce() throws Exception {
        try (SearchFixture server = new SearchFixture();
                ExecutorService threads = Executors.newFixedThreadPool(4)) {
            server.call(CREATE);
            List<Callable<Boolean>> clients =
                    IntStream.range(0, 4)
                            .<Callable<Boolean>>mapToObj(
                                    client ->
                                            () -> {
                                                for (int n = client; n < 4000; n += 4) {
                                                    server.store.execute(
                                                            "HSET", "d" + client, "n", n);
                                                    assertThat(
                                                                    server.store.executeText(
                                                                            "FT.SEARCH",
                                                                            "idx",
                                                                            "@n:[" + n + " " + n
                                                                                    + "]",
                                                                            "NOCONTENT"))
                                                            .isEqualTo(List.of(1L, "d" + client));
                                                }
                                                return true;
                                            })
                            .toList();
            for (Future<Boolean> client : threads.invokeAll(clients)) {
                assertThat(client.get()).isTrue();
            }
        }
    }

    /** Goes through a socket, since ACL rules do not bind the embedding program. */
    private static String asReader(SearchFixture server, String command) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.store.port())) {
            socket.getOutputStream()
                    .write(("AUTH reader any\r\n" + command + "\r\nQUIT\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .replace("+OK", "")
                    .replace("\r\n", " ")
                    .strip();
        }
    }

    private static void fill(SearchFixture server, int keys) {
        IntStream.range(0, keys).forEach(i -> server.call("HSET d" + i + " t tag" + i + " n " + i));
    }

    private static String definitionOf(SearchFixture server) {
        return server.call("FT.INFO idx").replaceAll("num_docs.*stopwords_list", "");
    }
}
