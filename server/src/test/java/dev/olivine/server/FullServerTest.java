package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.engine.memory.HeapPlan;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Commands that add data although they run at {@code maxmemory}, on a server that is full. */
class FullServerTest {
    private static final long HEAP_BYTES = 16 << 20;
    private static final long CEILING_BYTES = new HeapPlan(HEAP_BYTES, false).ceilingBytes();
    private static final long ONE_COMMAND_BYTES = 256 << 10;
    private static final int BATCH = 100;

    /** It makes 100 members, or 50 fields with their values. */
    private static final String NUMBERS =
            IntStream.range(0, 100).mapToObj(String::valueOf).collect(Collectors.joining(" "));

    @ParameterizedTest
    @CsvSource({
        "HSET, HEXPIRE %d 9999 FIELDS 1 0",
        "HSET, HPEXPIREAT %d 1900000000000 FIELDS 1 0",
        "HSET, HGETEX %d EX 9999 FIELDS 1 0",
        "SADD, SMOVE %d %<01000d 0",
        "SADD, RENAME %d %<01000d"
    })
    void theyAreRefusedBeforeTheHeapIsFull(String add, String growing) throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        String keys;
        try (Server server = TestServer.openWithHeap(disk, HEAP_BYTES);
                InlineClient client = new InlineClient(server.port())) {
            int stored = runUntilRefused(client, add + " %d " + NUMBERS, Integer.MAX_VALUE);

            int grown = runUntilRefused(client, growing, stored);

            assertThat(grown).isGreaterThan(BATCH).isLessThan(stored);
            assertThat(server.keyspace().usedBytes()).isLessThan(CEILING_BYTES + ONE_COMMAND_BYTES);
            assertThat(client.call("DEL " + (stored - 1))).isEqualTo(":1");
            keys = client.call("DBSIZE");
        }
        try (Server server = TestServer.openWithHeap(disk, HEAP_BYTES);
                InlineClient client = new InlineClient(server.port())) {
            assertThat(client.call("DBSIZE")).isEqualTo(keys);
        }
    }

    /** Runs a command on the keys from 0, and returns how many took it before the first -OOM. */
    private static int runUntilRefused(InlineClient client, String template, int keys)
            throws IOException {
        for (int from = 0; from < keys; from += BATCH) {
            List<Object> replies =
                    client.pipeline(
                            IntStream.range(from, Math.min(from + BATCH, keys))
                                    .mapToObj(template::formatted)
                                    .toList());
            for (int i = 0; i < replies.size(); i++) {
                if (String.valueOf(replies.get(i)).contains("OOM")) {
                    return from + i;
                }
            }
        }
        return keys;
    }
}
