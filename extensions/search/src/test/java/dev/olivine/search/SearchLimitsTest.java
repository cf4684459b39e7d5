package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What must neither exhaust the heap nor keep a server from starting again. */
class SearchLimitsTest {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    @Test
    void dropOfAnIndexWhoseNameIsNotUtf8Replays(@TempDir Path directory) {
        byte[] name = new byte[30_000];
        Arrays.fill(name, (byte) 0xFF);
        try (SearchFixture server = new SearchFixture(builder -> builder.directory(directory))) {
            server.call("FT.CREATE", name, "SCHEMA", "t", "TAG");
            server.call("HSET d1 t x");
            assertThat(server.call("FT.DROPINDEX", name, "DD")).isEqualTo("OK");
        }
        try (SearchFixture server = new SearchFixture(builder -> builder.directory(directory))) {
            assertThat(server.call("FT._LIST") + server.call("KEYS *")).isEqualTo("[][]");
        }
    }

    @Test
    void synonymsThatCouldNotBeLoadedAgainAreRefused(@TempDir Path directory) {
        assumeTrue(HEAP_BYTES <= 4L << 30, "a larger heap may have room for it");
        // Each term counts and is stored with its group's name, which makes 6 GB.
        Object[] words =
                Stream.concat(Stream.of("g".repeat(65_536)), IntStream.range(0, 100_000).boxed())
                        .toArray();
        try (SearchFixture server = new SearchFixture(builder -> builder.directory(directory))) {
            server.call("FT.CREATE idx SCHEMA t TEXT");
            assertThat(server.call("FT.SYNUPDATE idx", words)).contains("OOM");
            assertThat(server.call("SET other value")).isEqualTo("OK");
        }
        try (SearchFixture server = new SearchFixture(builder -> builder.directory(directory))) {
            assertThat(server.call("FT._LIST")).isEqualTo("[idx]");
        }
    }

    @Test
    void phraseThatRepeatsARepeatedWordIsRefused() {
        assumeTrue(HEAP_BYTES <= 4L << 30, "a larger heap may have room for it");
        try (SearchFixture server = new SearchFixture()) {
            server.call("FT.CREATE idx SCHEMA t TEXT");
            server.call("HSET d1 t", "x ".repeat(50_000));
            assertThat(server.search('"' + "x ".repeat(30_000) + '"', "TIMEOUT 0")).contains("OOM");
            assertThat(server.keys("\"x x x\"")).containsExactly("d1");
        }
    }

    @Test
    void listOfWordsIsLimited() {
        Object[] words =
                Stream.concat(IntStream.range(0, 65_537).boxed(), Stream.of("SCHEMA", "t", "TEXT"))
                        .toArray();
        try (SearchFixture server = new SearchFixture()) {
            assertThat(server.call("FT.CREATE idx STOPWORDS 65537", words)).contains("at most");
        }
    }

    @Test
    void indexWithNoDocumentCountsAsMemory() {
        Object[] fields =
                IntStream.range(0, 1000).boxed().flatMap(i -> Stream.of("f" + i, "TAG")).toArray();
        try (SearchFixture server = new SearchFixture()) {
            long empty = server.usedMemory();
            server.call("FT.CREATE idx SCHEMA", fields);
            assertThat(server.usedMemory()).isGreaterThan(empty + 750_000);
            server.call("FT.DROPINDEX idx");
            assertThat(server.usedMemory()).isLessThan(empty + 10_000);
        }
    }

    @Test
    void largeHashCostsOnlyTheFieldsThatAreRead() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (SearchFixture server = new SearchFixture()) {
            server.call("HSET d1", IntStream.range(0, 200_000).boxed().toArray());
            server.call("HSET d1 t x");
            server.call("HPEXPIRE d1 10 FIELDS 1 t");
            server.call("FT.CREATE idx SCHEMA t TAG");
            assertThat(server.search("@t:{x}", "RETURN 2 t 8")).isEqualTo("[1, d1, [t, x, 8, 9]]");

            long before = threads.getCurrentThreadAllocatedBytes();
            assertThat(server.search("@t:{x}", "RETURN 1 t")).isEqualTo("[1, d1, [t, x]]");
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1_000_000);

            server.call("CLIENT PAUSE 60000 WRITE");
            server.nowMillis.addAndGet(11);
            assertThat(server.search("@t:{x}", "LIMIT 0 0")).isEqualTo("[0]");
            assertThat(server.search("*", "RETURN 2 t 8")).isEqualTo("[1, d1, [8, 9]]");
            server.call("CLIENT UNPAUSE");
        }
    }

    @Test
    void pathThatMatchesTooMuchIsRefused() {
        assumeTrue(HEAP_BYTES <= 4L << 30, "a larger heap may have room for it");
        try (SearchFixture server = new SearchFixture()) {
            server.call("FT.CREATE idx ON JSON SCHEMA $.t AS t TAG");
            server.call("JSON.SET d1 $", "[" + "0,".repeat((int) (HEAP_BYTES / 32 / 96)) + "0]");
            assertThat(server.search("*", "RETURN 1 $[*]")).contains("matches too much");
        }
    }
}
