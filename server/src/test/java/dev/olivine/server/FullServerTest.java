package dev.olivine.server;

import static dev.olivine.server.WriteTemplates.ADDITIONS;
import static dev.olivine.server.WriteTemplates.REMOVALS;
import static dev.olivine.server.WriteTemplates.SWEEPS;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.memory.HeapPlan;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs every write command on a server that is full, in a seeded order and with seeded sizes. */
class FullServerTest {
    private static final long HEAP_BYTES = 24 << 20;
    private static final long CEILING_BYTES = HeapPlan.shared(HEAP_BYTES, false).ceilingBytes();
    private static final long ONE_COMMAND_BYTES = 64 << 10;

    /** A large collection takes this much, once, to remember the blocks that it has freed. */
    private static final long FREE_LIST_BYTES = 300;

    private static final int BALLAST_MEMBERS = 2_000;
    private static final String BALLAST_NAME = "b".repeat(8_000);

    private final MemoryDisk disk = new MemoryDisk(1);
    private TestServer other;
    private Server server;
    private InlineClient client;
    private WriteTemplates templates;
    private long heapBytes = HEAP_BYTES;
    private int ballastUsed;

    @BeforeEach
    void start() throws IOException {
        other = new TestServer(new MemoryDisk(2));
        open();
        templates = new WriteTemplates(new Random(0), other.server.port());
        client.call(
                "FUNCTION LOAD \"#!lua name=first\\n"
                        + "redis.register_function('f', function() end)\"");
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        server.close();
        other.close();
    }

    @Test
    void everyWriteCommandHasATemplate() {
        List<String> covered =
                Stream.of(REMOVALS, SWEEPS, ADDITIONS)
                        .flatMap(List::stream)
                        .map(template -> commandOf(template).name())
                        .toList();

        assertThat(server.commands().all())
                .map(CommandTable.Node::command)
                .filteredOn(command -> command.needs().writes())
                .map(Command::name)
                .hasSizeGreaterThan(100)
                .isSubsetOf(covered);
    }

    @Test
    void everyTemplateSucceedsWhileThereIsRoom() throws IOException {
        List<String> all =
                Stream.of(REMOVALS, ADDITIONS, SWEEPS)
                        .flatMap(List::stream)
                        .filter(
                                template ->
                                        !template.startsWith(
                                                "RESTORE-ASKING")) // It needs a cluster.
                        .toList();
        addKeySets(all.size());

        for (int i = 0; i < all.size(); i++) {
            assertThat(client.call(templates.fill(all.get(i), i)))
                    .as(all.get(i))
                    .doesNotStartWith("-");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void withTheReserveUsedUpNothingGrowsAndRemovalsRun(long seed) throws IOException {
        Random random = new Random(seed);
        templates = new WriteTemplates(random, other.server.port());
        List<String> all = new ArrayList<>();
        for (int form = 0; form < 3; form++) {
            all.addAll(REMOVALS);
            all.addAll(ADDITIONS);
        }
        Collections.shuffle(all, random);
        addKeySets(all.size());
        fillToTheLimit();

        for (int i = 0; i < all.size(); i++) {
            String template = all.get(i);
            long before = useUpTheReserve();

            String reply = runInSomeForm(template, i, random);

            boolean removes = REMOVALS.contains(template);
            assertThat(usedBytes())
                    .as(template)
                    .isLessThanOrEqualTo(before + (removes ? FREE_LIST_BYTES : 0));
            if (removes) {
                assertThat(reply).as(template).doesNotContain("OOM", "ERR");
            }
        }
        assertThat(usedBytes()).isLessThan(CEILING_BYTES + ONE_COMMAND_BYTES);
        restartAndFindTheSameKeys();
        for (String sweep : SWEEPS) {
            assertThat(client.call(sweep)).as(sweep).doesNotStartWith("-");
        }
    }

    @Test
    void atMaxmemoryOnlyTheCommandsThatRedisRefusesAreRefused() throws IOException {
        addKeySets(ADDITIONS.size());
        fillToTheLimit();
        moveToBallast();

        for (int i = 0; i < ADDITIONS.size(); i++) {
            String template = ADDITIONS.get(i);
            assertThat(client.call(templates.fill(template, i)).startsWith("-OOM"))
                    .as(template)
                    .isEqualTo(commandOf(template).has(CommandFlag.DENYOOM));
        }
    }

    @Test
    void aServerThatOneStringFillsRestarts() throws IOException {
        int pieces = 0;
        while (client.call("APPEND k " + (pieces % 10) + BALLAST_NAME).startsWith(":")) {
            pieces++;
        }
        assertThat(pieces).isGreaterThan(500);
        String digest = client.call("DIGEST k");
        // This plan can load the string, but not hold it twice.
        heapBytes = HEAP_BYTES / 2;

        restartAndFindTheSameKeys();

        assertThat(client.call("DIGEST k")).isEqualTo(digest);
    }

    @Test
    void aFullServerPopsAnyShareOfASet() throws IOException {
        int size = 60_000;
        for (int from = 0; from < size; from += 1000) {
            client.call(
                    "SADD set "
                            + IntStream.range(from, from + 1000)
                                    .mapToObj(Integer::toString)
                                    .collect(Collectors.joining(" ")));
        }
        fillToTheLimit();

        for (int count : List.of(2_000, 17_000, 40_000)) {
            useUpTheReserve();
            List<?> popped = (List<?>) client.pipeline(List.of("SPOP set " + count)).getFirst();
            size -= count;
            assertThat(new HashSet<>(popped)).hasSize(count);
            assertThat(client.call("SCARD set")).isEqualTo(":" + size);
        }
    }

    /** Runs a request alone, in a transaction, or from a script that has begun to write. */
    private String runInSomeForm(String template, int keySet, Random random) throws IOException {
        String request = templates.fill(template, keySet);
        Command command = commandOf(template);
        int form = random.nextInt(3);
        if (form == 0 && !command.has(CommandFlag.NO_MULTI)) {
            return client.pipeline(List.of("MULTI", request, "EXEC")).toString();
        } else if (form == 1 && !command.has(CommandFlag.NOSCRIPT)) {
            return client.call(
                    "EVAL \"redis.call('DEL', 'none') return redis.call(unpack(ARGV))\" 0 "
                            + request);
        }
        return client.call(request);
    }

    private Command commandOf(String template) {
        return server.commands().find(Request.of(template.split(" ", -1)));
    }

    private void addKeySets(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            int keySet = i;
            client.pipeline(
                    WriteTemplates.KEYS.stream().map(key -> templates.fill(key, keySet)).toList());
        }
    }

    private void fillToTheLimit() throws IOException {
        client.pipeline(
                IntStream.range(0, BALLAST_MEMBERS).mapToObj(i -> "SADD ballast " + i).toList());
        for (int i = 0; client.call("SET filler" + i + " " + BALLAST_NAME).equals("+OK"); ) {
            i++;
        }
    }

    /** Returns the size of the data, which can then grow no more. */
    private long useUpTheReserve() throws IOException {
        String reply;
        do {
            reply = moveToBallast();
        } while (reply.equals(":1"));
        assertThat(reply).startsWith("-OOM");
        return usedBytes();
    }

    /** Adds a key with a long name, by a command that runs at {@code maxmemory}. */
    private String moveToBallast() throws IOException {
        String reply =
                client.call("SMOVE ballast " + BALLAST_NAME + ballastUsed + " " + ballastUsed);
        ballastUsed += reply.equals(":1") ? 1 : 0;
        return reply;
    }

    private long usedBytes() throws IOException {
        client.call("DBSIZE"); // Locking every shard makes the count exact.
        return server.keyspace().usedBytes();
    }

    private void restartAndFindTheSameKeys() throws IOException {
        List<Object> before = client.pipeline(List.of("DBSIZE", "SAVE"));
        client.close();
        server.close();
        open();
        assertThat(client.call("DBSIZE")).isEqualTo(before.getFirst());
    }

    private void open() throws IOException {
        server = TestServer.openWithHeap(disk, heapBytes, "--appendonly", "no");
        client = new InlineClient(server.port());
    }
}
