package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Clients parse a cursor as a signed 32-bit integer. */
class ScanCursorTest {
    private static final int NAMES = 3_000;

    @ParameterizedTest
    @CsvSource({
        "SET n%d v, SCAN %d",
        "SET n%d v, SCAN %d MATCH n*",
        "HSET k n%d v, HSCAN k %d",
        "SADD k n%d, SSCAN k %d",
        "ZADD k 1 n%d, ZSCAN k %d"
    })
    void everyCursorOfAWalkFitsIn31Bits(String write, String scan) throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1), "--appendonly", "no")) {
            server.client.pipeline(IntStream.range(0, NAMES).mapToObj(write::formatted).toList());
            server.client.call("KEYRANGE - + LIMIT 1"); // From now on a prefix uses the key order.
            Set<Object> seen = new HashSet<>();
            int cursor = 0;
            int calls = 0;
            do {
                List<?> reply =
                        (List<?>)
                                server.client.pipeline(List.of(scan.formatted(cursor))).getFirst();
                cursor = Integer.parseInt(reply.getFirst().toString());
                seen.addAll((List<?>) reply.getLast());
                calls++;
            } while (cursor > 0);

            assertThat(cursor).isZero();
            assertThat(calls).isGreaterThan(10);
            assertThat(seen).filteredOn(name -> name.toString().startsWith("n")).hasSize(NAMES);
        }
    }
}
