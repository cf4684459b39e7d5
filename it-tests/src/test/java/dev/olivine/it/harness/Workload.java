package dev.olivine.it.harness;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Clients that write and read until their server dies, and remember what they were told.
 *
 * <p>Each writer sends numbered rounds of an APPEND, an MSET, an EVAL and an EXEC. A lost or
 * repeated APPEND shows in the writer's journal, and a torn MSET, EVAL or EXEC as keys that
 * disagree. The EXEC also changes the writer's {@link Ledgers}.
 */
public final class Workload {
    private static final int WRITERS = 3;
    private static final int KEYS_PER_UNIT = 6;
    private static final int ROUNDS_PER_PIPELINE = 4;

    private static final String INCREMENT_EACH =
            "for i = 1, ARGV[2] do redis.call('INCR', ARGV[1] .. (i - 1)) end";

    private final AtomicIntegerArray sent = new AtomicIntegerArray(WRITERS);
    private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(WRITERS);
    private final AtomicIntegerArray seenByReader = new AtomicIntegerArray(WRITERS);
    private final Threads threads = new Threads();
    private final String name;
    private final List<Ledgers> ledgers;
    private final boolean withCollections;

    /** Starts the clients, on keys that begin with the name. */
    public Workload(ServerProcess server, String name) {
        this.name = name;
        ledgers =
                IntStream.range(0, WRITERS)
                        .mapToObj(i -> new Ledgers(key("ledger", i, 0)))
                        .toList();
        try (Client client = server.connect()) {
            // Collections never move to disk, so they would outgrow any limit.
            withCollections = client.setting("maxmemory").equals("0");
        }
        threads.start(
                WRITERS, writer -> untilDisconnected(server, client -> write(client, writer)));
        threads.start(1, _ -> untilDisconnected(server, this::read));
    }

    /** Waits until each writer has had this many more rounds acknowledged. */
    public void awaitRounds(int rounds) {
        int[] from = IntStream.range(0, WRITERS).map(acknowledged::get).toArray();
        Await.until(
                "the writers make progress",
                () ->
                        IntStream.range(0, WRITERS)
                                .allMatch(i -> acknowledged.get(i) >= from[i] + rounds));
    }

    /** Asserts that the dead server's successor holds every promise that the clients were made. */
    public void assertSurvivedIn(Client client) {
        threads.join();
        for (int writer = 0; writer < WRITERS; writer++) {
            int atLeast = acknowledged.get(writer);
            int atMost = sent.get(writer);
            List<Integer> journal =
                    client.call("GET", key("journal", writer, 0))
                            .text()
                            .lines()
                            .map(Integer::valueOf)
                            .toList();
            int appended = journal.size();
            assertThat(appended).as("APPENDs").isBetween(atLeast, atMost);
            for (int i = 0; i < appended; i++) {
                assertThat(journal.get(i)).as("journal entry").isEqualTo(i + 1);
            }
            // The log keeps order, so only the last round can be incomplete.
            int set = commonValue(client, "mset", writer);
            assertThat(set).as("MSETs").isBetween(Math.max(atLeast, appended - 1), appended);
            assertThat(commonValue(client, "eval", writer))
                    .as("EVALs")
                    .isBetween(Math.max(atLeast, appended - 1), set);
            int executed = commonValue(client, "exec", writer);
            assertThat(executed).as("EXECs").isBetween(Math.max(atLeast, appended - 1), set);
            assertThat(executed)
                    .as("EXECs, of which a reader saw some")
                    .isGreaterThanOrEqualTo(seenByReader.get(writer));
            if (withCollections) {
                ledgers.get(writer).assertAfter(executed, client);
            }
        }
    }

    private void write(Client client, int writer) {
        StringBuilder pipeline = new StringBuilder();
        for (int i = 0; i < ROUNDS_PER_PIPELINE; i++) {
            pipeline.append(round(writer, sent.incrementAndGet(writer)));
        }
        client.write(pipeline.toString());
        for (int i = 0; i < ROUNDS_PER_PIPELINE; i++) {
            ParsedReply reply;
            do {
                reply = client.read();
                assertThat(reply.isError()).as("%s is an error", reply).isFalse();
            } while (reply.items().isEmpty());
            assertThat(reply.items()).noneMatch(ParsedReply::isError);
            ledgers.get(writer).acknowledge(reply);
            acknowledged.incrementAndGet(writer);
        }
    }

    private String round(int writer, int number) {
        // The MSET's values are long enough to be kept on disk.
        List<Object> mset = new ArrayList<>(List.of("MSET"));
        StringBuilder increments = new StringBuilder();
        for (int i = 0; i < KEYS_PER_UNIT; i++) {
            mset.addAll(List.of(key("mset", writer, i), "%0100d".formatted(number)));
            increments.append(request("INCR", key("exec", writer, i)));
        }
        return request("APPEND", key("journal", writer, 0), number + "\n")
                + request(mset.toArray())
                + request(
                        "EVAL",
                        INCREMENT_EACH,
                        0,
                        key("eval", writer, 0).replaceFirst("0$", ""),
                        KEYS_PER_UNIT)
                + request("MULTI")
                + increments
                + (withCollections ? ledgers.get(writer).round(number) : "")
                + request("EXEC");
    }

    private void read(Client client) {
        for (int writer = 0; writer < WRITERS; writer++) {
            ParsedReply count = client.call("GET", key("exec", writer, 0));
            if (!count.isNull()) {
                seenByReader.set(writer, (int) count.number());
            }
        }
    }

    private int commonValue(Client client, String kind, int writer) {
        List<ParsedReply> values =
                client.callEach(KEYS_PER_UNIT, i -> List.of("GET", key(kind, writer, i)));
        assertThat(values).as("keys of one %s", kind).containsOnly(values.getFirst());
        return (int) values.getFirst().number();
    }

    private String key(String kind, int writer, int index) {
        return name + ":" + kind + ":" + writer + ":" + index;
    }

    private static void untilDisconnected(ServerProcess server, Consumer<Client> step) {
        try (Client client = server.connect()) {
            while (server.program().isAlive()) {
                step.accept(client);
            }
        } catch (UncheckedIOException disconnected) {
            // The server's death is how a workload ends.
        }
    }
}
