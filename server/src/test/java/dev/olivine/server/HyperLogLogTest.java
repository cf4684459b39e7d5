package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

class HyperLogLogTest {
    private static final String DAMAGED = "-INVALIDOBJ Corrupted HLL object detected";
    private static final List<String> USES =
            List.of("PFADD h new", "PFCOUNT h", "PFCOUNT h h", "PFMERGE h", "PFMERGE out h");

    @Test
    void theEstimateIsCachedInTheStringUntilARegisterRises() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            InlineClient client = server.client;
            client.call("PFADD h a");
            assertThat(client.call("PFCOUNT h")).isEqualTo(":1");
            assertThat(client.call("PFADD h a")).isEqualTo(":0");
            assertThat(client.call("GET h")).isEqualTo("HYLL\1\0\0\0\1\0\0\0\0\0\0\0q\246\204NW");
            assertThat(client.call("PFADD h b")).isEqualTo(":1");
            assertThat(client.call("GETRANGE h 8 15")).isEqualTo("\1\0\0\0\0\0\0\200");
        }
    }

    @Test
    void aDenseStringIsTheSameWhetherElementsComeFewAtATimeOrAllAtOnce() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            InlineClient client = server.client;
            client.pipeline(List.of("PFADD few", "PFDEBUG TODENSE few", add("all", 0, 9000)));
            for (int from = 0; from < 9000; from += 10) {
                client.pipeline(List.of("PFCOUNT few", add("few", from, from + 10)));
            }
            assertThat(client.call("PFCOUNT few")).isEqualTo(client.call("PFCOUNT all"));
            assertThat(client.call("GET few")).isEqualTo(client.call("GET all"));
        }
    }

    @Test
    void aUnionOfSparseAndDenseIsCountedClosely() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            InlineClient client = server.client;
            client.pipeline(List.of(add("small", 0, 900), add("large", 500, 9000)));
            assertThat(client.call("PFDEBUG ENCODING small")).isEqualTo("+sparse");
            assertThat(client.call("PFDEBUG ENCODING large")).isEqualTo("+dense");
            String union = client.call("PFCOUNT small large");
            assertThat(Integer.parseInt(union.substring(1))).isCloseTo(9000, withinPercentage(2));
            client.call("PFMERGE small large");
            assertThat(client.call("PFCOUNT small")).isEqualTo(union);
            assertThat(client.call("PFSELFTEST")).isEqualTo("+OK");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "100", "3000", "20000"})
    void aRestartGivesTheSameBytesWhateverTheSparseLimitWas(String limit) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        Map<String, List<Object>> before;
        try (TestServer server = new TestServer(disk, "--hll-sparse-max-bytes", limit)) {
            for (int size : List.of(5, 200, 2500)) {
                server.client.pipeline(
                        List.of(
                                add("h" + size, 0, size),
                                "EXPIRE h" + size + " 100",
                                "PFCOUNT h" + size,
                                add("h" + size, size, size + 30),
                                "PFMERGE all h" + size,
                                "PFCOUNT all"));
            }
            before = server.client.state();
        }
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.state()).hasSize(4).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"APPEND h x", "APPEND h 0", "SETRANGE h 16 A", "SETRANGE h 19 00"})
    void runsThatMissTheLastRegisterAreAnErrorEvenWithACachedCount(String damage)
            throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            server.client.pipeline(List.of("PFADD h a", "PFCOUNT h", damage));
            Map<String, List<Object>> before = server.client.state();
            assertThat(server.client.pipeline(USES)).containsOnly(DAMAGED);
            assertThat(server.client.state()).isEqualTo(before);
        }
    }

    @Test
    void aRankThatNoHashHasIsNotCounted() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            server.client.pipeline(List.of("PFADD h", "PFDEBUG TODENSE h", "SETRANGE h 16 ?"));
            assertThat(server.client.pipeline(USES.subList(1, USES.size()))).containsOnly(DAMAGED);
        }
    }

    @Test
    void aStringWithFlippedBitsIsEitherUsedOrRefusedUntouched() throws IOException {
        Random random = new Random(1);
        int refused = 0;
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            InlineClient client = server.client;
            client.pipeline(List.of(add("h0", 0, 3), add("h1", 0, 300), add("h2", 0, 3000)));
            for (int round = 0; round < 600; round++) {
                client.call("COPY h" + random.nextInt(3) + " h REPLACE");
                int bits = 8 * Integer.parseInt(client.call("STRLEN h").substring(1));
                client.call("BITFIELD h INCRBY u1 " + random.nextInt(bits + 8) + " 1");
                String before = client.call("GET h");
                String reply = client.call(USES.get(random.nextInt(USES.size())));
                if (reply.startsWith("-")) {
                    refused++;
                    assertThat(reply).matches("-(INVALIDOBJ|WRONGTYPE) .*");
                    assertThat(client.call("GET h")).isEqualTo(before);
                } else {
                    assertThat(client.call("PFDEBUG ENCODING h")).startsWith("+");
                }
            }
        }
        assertThat(refused).isBetween(100, 500);
    }

    private static String add(String key, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(" ", "PFADD " + key + " ", ""));
    }
}
