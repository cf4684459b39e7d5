package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Reply;
import dev.olivine.it.harness.Server;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clients that race over keys spread across the shards. */
@ExtendWith(Fixtures.class)
class IsolationIT {
    private static final int WRITERS = 4;
    private static final int ROUNDS = 1000;
    private static final List<String> KEYS = IntStream.range(0, 24).mapToObj(i -> "k" + i).toList();

    @Test
    void everyIncrementOfOneKeyGetsItsOwnNumber(Server server, Client client) {
        Set<Long> numbers = ConcurrentHashMap.newKeySet();
        writers(
                        server,
                        (writer, _) ->
                                writer.callEach(10, _ -> List.of("INCR", "n"))
                                        .forEach(reply -> numbers.add(reply.number())))
                .join();
        assertThat(numbers.size()).isEqualTo(10 * WRITERS * ROUNDS);
        assertThat(client.call("GET", "n").number()).isEqualTo(10 * WRITERS * ROUNDS);
    }

    @Test
    void mgetNeverSeesPartOfAnMset(Server server, Client reader) {
        Threads writers =
                writers(
                        server,
                        (writer, random) -> {
                            // Keys in a different order each time invite a deadlock.
                            List<String> keys = new ArrayList<>(KEYS);
                            Collections.shuffle(keys, random);
                            setAll(writer, keys, random.nextInt());
                        });
        whileRunning(writers, () -> assertThat(Set.copyOf(getAll(reader))).hasSize(1));
    }

    @Test
    void transfersInExecNeverChangeTheTotal(Server server, Client reader) {
        setAll(reader, KEYS, 100);
        Threads writers =
                writers(
                        server,
                        (writer, random) -> {
                            int amount = random.nextInt(50);
                            writer.call("MULTI");
                            writer.call("DECRBY", anyKey(random), amount);
                            writer.call("INCRBY", anyKey(random), amount);
                            writer.call("EXEC");
                        });
        whileRunning(
                writers,
                () ->
                        assertThat(getAll(reader).stream().mapToLong(Reply::number).sum())
                                .isEqualTo(100L * KEYS.size()));
    }

    @Test
    void watchLoopLosesNoUpdate(Server server, Client client) {
        client.call("SET", "n", 0);
        writers(
                        server,
                        (writer, _) -> {
                            do {
                                writer.call("WATCH", "n");
                                long seen = writer.call("GET", "n").number();
                                writer.call("MULTI");
                                writer.call("SET", "n", seen + 1);
                            } while (writer.call("EXEC").isNull());
                        })
                .join();
        assertThat(client.call("GET", "n").number()).isEqualTo(WRITERS * ROUNDS);
    }

    @Test
    void renamedKeyIsAlwaysInExactlyOnePlace(Server server, Client reader) {
        reader.call("SET", KEYS.getFirst(), "token");
        Threads writers =
                writers(
                        server,
                        (writer, random) -> {
                            String holder = writer.call("KEYS", "*").item(0).text();
                            writer.attempt("RENAME", holder, anyKey(random));
                        });
        whileRunning(
                writers,
                () -> {
                    assertThat(getAll(reader)).filteredOn(value -> !value.isNull()).hasSize(1);
                    reader.expect("DBSIZE => :1");
                });
    }

    @Test
    void flushNeverTakesPartOfAnMset(Server server, Client reader) {
        Threads writers = writers(server, (writer, _) -> setAll(writer, KEYS, 1));
        whileRunning(
                writers,
                () -> {
                    reader.call("FLUSHDB");
                    assertThat(reader.call("DBSIZE").number()).isIn(0L, (long) KEYS.size());
                });
    }

    private static Threads writers(Server server, BiConsumer<Client, Random> round) {
        return new Threads()
                .start(
                        WRITERS,
                        number -> {
                            Client writer = server.connect();
                            Random random = new Random(number);
                            for (int i = 0; i < ROUNDS; i++) {
                                round.accept(writer, random);
                            }
                        });
    }

    private static void whileRunning(Threads writers, Runnable check) {
        while (writers.running()) {
            check.run();
        }
        writers.join();
        check.run();
    }

    private static String anyKey(Random random) {
        return KEYS.get(random.nextInt(KEYS.size()));
    }

    private static void setAll(Client client, List<String> keys, int value) {
        List<Object> mset = new ArrayList<>(List.of("MSET"));
        keys.forEach(key -> mset.addAll(List.of(key, value)));
        client.call(mset.toArray());
    }

    private static List<Reply> getAll(Client client) {
        return client.call(Stream.concat(Stream.of("MGET"), KEYS.stream()).toArray()).items();
    }
}
