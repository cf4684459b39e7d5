package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Redis 8's additions to streams, where their clock, their waits or their storage matter. */
class StreamAdditionsTest {

    private final AtomicLong now = new AtomicLong(TestServer.START_MILLIS);
    private final MemoryDisk disk = new MemoryDisk(1);
    private TestServer server;
    private InlineClient client;

    @BeforeEach
    void start() throws IOException {
        server =
                new TestServer(
                        disk, now, "--stream-node-max-entries", "4", "--stream-idmp-maxsize", "3");
        client = server.client;
        client.call("XGROUP CREATE s g 0 MKSTREAM");
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void randomCommandsSurviveReplayRewriteCopyAndRestore(int seed) throws IOException {
        Random random = new Random(seed);
        client.call("XGROUP CREATE s h 0");
        for (int round = 0; round < 6; round++) {
            for (int step = 0; step < 150; step++) {
                now.addAndGet(random.nextInt(3) * 200L);
                assertThat(client.call(randomCommand(random))).doesNotStartWith("-");
            }
            String expected = describe(client, "s");
            client.call("COPY s copy REPLACE");
            client.call(
                    "EVAL \"redis.call('RESTORE', KEYS[2], 0, redis.call('DUMP', KEYS[1]),"
                            + " 'REPLACE')\" 2 s restored");
            // The restart has other defaults for pages and producers, which must not matter.
            try (TestServer restarted = new TestServer(disk.afterKill(), now)) {
                for (String key : List.of("s", "copy", "restored")) {
                    assertThat(describe(restarted.client, key)).as(key).isEqualTo(expected);
                }
            }
            if (round == 2) {
                client.call("BGREWRITEAOF");
                client.await("INFO persistence", "aof_rewrite_in_progress:0");
            }
        }
    }

    @Test
    void aMessageIsADuplicateOnlyWithinItsDurationAndItsProducersLimit() throws IOException {
        String first = client.call("XADD s IDMP p 1 * f v");
        now.addAndGet(99_999);
        assertThat(client.call("XADD s IDMP p 1 * f other")).isEqualTo(first);
        assertThat(client.call("XINFO STREAM s")).contains("pids-tracked, :1, iids-tracked, :1");

        now.incrementAndGet();
        assertThat(client.call("XINFO STREAM s")).contains("pids-tracked, :0, iids-tracked, :0");
        String second = client.call("XADD s IDMP p 1 * f v");
        run("XADD s IDMP p 2 * f v; XADD s IDMP p 3 * f v; XADD s IDMP q 4 * f v");
        assertThat(client.call("XADD s IDMP p 1 * f v")).isEqualTo(second).isNotEqualTo(first);

        client.call("XADD s IDMP p 4 * f v");
        assertThat(client.call("XADD s IDMP p 1 * f v")).isNotEqualTo(second);
    }

    @Test
    void messagesCountAsMemoryAndLaterAddsFreeTheExpiredOnes() throws IOException {
        client.pipeline(
                IntStream.range(0, 2000)
                        .mapToObj(i -> "XADD s MAXLEN 0 IDMP p" + i + " m * f v")
                        .toList());
        assertThat(memoryUsage()).isGreaterThan(100_000);

        now.addAndGet(100_000);
        client.pipeline(Collections.nCopies(100, "XADD s MAXLEN 0 * f v"));

        assertThat(memoryUsage()).isLessThan(10_000);
    }

    @Test
    void aSnapshotTakesRedisFormOnlyWhileAStreamNeedsIt() throws IOException {
        run("XADD s 1 f v; XREADGROUP GROUP g c STREAMS s >; XNACK s g FAIL IDS 1 1; RENAME s t");
        assertThat(headerOfDump()).isEqualTo("REDIS0014");
        run("XCLAIM t g c 0 1");
        assertThat(headerOfDump()).isEqualTo("REDIS0011");
        run("XNACK t g FAIL IDS 1 1; XGROUP DESTROY t g");
        assertThat(headerOfDump()).isEqualTo("REDIS0011");
        run("XADD t IDMPAUTO p * f v");
        assertThat(headerOfDump()).isEqualTo("REDIS0014");
        run("DEL t");
        assertThat(headerOfDump()).isEqualTo("REDIS0011");
    }

    @Test
    void claimTakesReleasedEntriesThenTheLongestIdleThenNewOnes() throws IOException {
        run(
                "XADD s 1 f v; XADD s 2 f v; XADD s 3 f v; XADD s 4 f v; XADD s 5 f v; XREADGROUP"
                        + " GROUP g a STREAMS s >");
        now.addAndGet(10);
        client.call("XCLAIM s g a 0 1");
        now.addAndGet(10);
        run("XCLAIM s g a 0 2; XNACK s g SILENT IDS 1 5; XDEL s 4; XADD s 6 f v");

        assertThat(client.call("XREADGROUP GROUP g b CLAIM 10 STREAMS s >"))
                .isEqualTo(
                        "[[s, [[5-0, [f, v], :%d, :0], [3-0, [f, v], :20, :1], [1-0, [f, v], :10,"
                                + " :2], [6-0, [f, v], :0, :0]]]]",
                        now.get());
    }

    @Test
    void theIndexForClaimCountsAsMemoryEvenIfNothingIsClaimed() throws IOException {
        client.pipeline(Collections.nCopies(2000, "XADD s * f v"));
        run("XREADGROUP GROUP g a STREAMS s >");
        long before = memoryUsage();

        now.incrementAndGet();
        assertThat(client.call("XREADGROUP GROUP g a CLAIM 5000 STREAMS s >")).isEqualTo("(nil)");

        assertThat(memoryUsage() - before).isGreaterThan(2000 * 12);
    }

    @Test
    void aWaitingReaderGetsAnEntryOnceItIsIdle() throws IOException {
        run("XADD s 1 f v; XREADGROUP GROUP g a STREAMS s >");
        try (InlineClient reader = blocked("XREADGROUP GROUP g b CLAIM 50 BLOCK 0 STREAMS s >")) {
            now.addAndGet(50);

            assertThat(reader.read()).hasToString("[[s, [[1-0, [f, v], :50, :1]]]]");
        }
    }

    @Test
    void aWaitingReaderGetsAReleasedEntryAtOnce() throws IOException {
        run("XADD s 1 f v; XREADGROUP GROUP g a STREAMS s >");
        try (InlineClient reader =
                blocked("XREADGROUP GROUP g b CLAIM 3600000 BLOCK 0 STREAMS s >")) {
            run("XNACK s g FAIL IDS 1 1");

            assertThat(client.call("XPENDING s g")).isEqualTo("[:1, 1-0, 1-0, [[b, 1]]]");
            assertThat(reader.read().toString()).startsWith("[[s, [[1-0, [f, v]");
        }
    }

    @Test
    void aWaitWithClaimStillTimesOutAndKeepsItsPlaceInThePipeline() throws IOException {
        run("XADD s 1 f v; XREADGROUP GROUP g a STREAMS s >");

        assertThat(
                        client.pipeline(
                                List.of(
                                        "XREADGROUP GROUP g b CLAIM 5 BLOCK 22 STREAMS s >",
                                        "XLEN s")))
                .hasToString("[(nil), :1]");
    }

    private String randomCommand(Random random) throws IOException {
        String group = random.nextInt(3) == 0 ? "h" : "g";
        String policy = List.of("KEEPREF", "DELREF", "ACKED", "ACKED").get(random.nextInt(4));
        List<?> entries = (List<?>) client.pipeline(List.of("XRANGE s - +")).getFirst();
        Object id =
                entries.isEmpty()
                        ? "1"
                        : ((List<?>) entries.get(random.nextInt(entries.size()))).getFirst();
        return switch (random.nextInt(14)) {
            case 0, 1 -> "XADD s * f v";
            case 2, 3 ->
                    "XADD s IDMP p%d %d MAXLEN 30 %s * f v"
                            .formatted(random.nextInt(2), random.nextInt(6), policy);
            case 4 -> "XADD s %s MAXLEN ~ %d * f v".formatted(policy, 5 + random.nextInt(30));
            case 5 -> "XTRIM s MAXLEN %d ACKED".formatted(random.nextInt(20));
            case 6 -> "XDELEX s %s IDS 1 %s".formatted(policy, id);
            case 7 -> "XACKDEL s %s %s IDS 1 %s".formatted(group, policy, id);
            case 8 -> "XNACK s %s SILENT IDS 1 %s FORCE".formatted(group, id);
            case 9, 10 -> "XACK s %s %s".formatted(group, id);
            default ->
                    "XREADGROUP GROUP %s c%d CLAIM 5000 COUNT 3 STREAMS s >"
                            .formatted(group, random.nextInt(2));
        };
    }

    private static String describe(InlineClient client, String key) throws IOException {
        return client.call("XINFO STREAM %s FULL COUNT 0".formatted(key))
                .replaceAll("radix-tree-\\w+, :\\d+", "");
    }

    private long memoryUsage() throws IOException {
        return Long.parseLong(client.call("MEMORY USAGE s").substring(1));
    }

    private String headerOfDump() throws IOException {
        client.call("SAVE");
        return disk.peek(TestServer.DIRECTORY.resolve("dump.rdb"), 0, 9);
    }

    private InlineClient blocked(String command) throws IOException {
        InlineClient reader = server.newClient();
        reader.send(List.of(command));
        client.await("INFO clients", "blocked_clients:1");
        return reader;
    }

    private void run(String commands) throws IOException {
        client.pipeline(List.of(commands.split("; ")));
    }
}
