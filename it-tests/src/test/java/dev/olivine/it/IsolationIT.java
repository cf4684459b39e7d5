package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clients that race over keys spread across the shards. */
@ExtendWith(Fixtures.class)
@FourCarriers
class IsolationIT {
    private static final int WRITERS = 4;
    private static final int ROUNDS = 1000;
    private static final List<String> KEYS = IntStream.range(0, 24).mapToObj(i -> "k" + i).toList();
    private static final List<String> TOKENS =
            IntStream.range(0, 300).mapToObj(i -> "token" + i).sorted().toList();
    private static final int CHURN = 15_000;

    @Test
    void everyIncrementOfOneKeyGetsItsOwnNumber(ServerProcess server, Client client) {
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
    void mgetNeverSeesPartOfAnMset(ServerProcess server, Client reader) {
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
    void transfersInExecNeverChangeTheTotal(ServerProcess server, Client reader) {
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
                        assertThat(getAll(reader).stream().mapToLong(ParsedReply::number).sum())
                                .isEqualTo(100L * KEYS.size()));
    }

    @Test
    void watchLoopLosesNoUpdate(ServerProcess server, Client client) {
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
    void renamedKeyIsAlwaysInExactlyOnePlace(ServerProcess server, Client reader) {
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
    void watchedTransfersNeitherOverdrawNorChangeTheTotal(ServerProcess server, Client reader) {
        List<String> accounts = KEYS.subList(0, 6);
        accounts.forEach(account -> reader.call("HSET", account, "balance", 100));
        Threads writers =
                writers(
                        server,
                        ROUNDS / 4,
                        (writer, random) -> {
                            String from = accounts.get(random.nextInt(accounts.size()));
                            String to = accounts.get(random.nextInt(accounts.size()));
                            do {
                                long all =
                                        pipeline(
                                                        writer,
                                                        "WATCH " + from,
                                                        "HGET " + from + " balance")
                                                .number();
                                pipeline(
                                        writer,
                                        "MULTI",
                                        "HINCRBY %s balance %d".formatted(from, -all),
                                        "HINCRBY %s balance %d".formatted(to, all));
                            } while (writer.call("EXEC").isNull());
                        });
        whileRunning(
                writers,
                () -> {
                    List<ParsedReply> balances =
                            atOnce(reader, accounts, key -> List.of("HGET", key, "balance"));
                    assertThat(balances).allMatch(balance -> balance.number() >= 0);
                    assertThat(balances.stream().mapToLong(ParsedReply::number).sum())
                            .isEqualTo(600);
                });
    }

    @Test
    void movedElementsAreEachInExactlyOneList(ServerProcess server, Client reader) {
        // One list is paged, and the others keep coming and going.
        reader.callEach(TOKENS.size(), i -> List.of("RPUSH", KEYS.getFirst(), TOKENS.get(i)));
        Threads writers =
                writers(
                        server,
                        (writer, random) ->
                                writer.callEach(
                                        4,
                                        _ ->
                                                List.of(
                                                        "LMOVE",
                                                        anyKey(random),
                                                        anyKey(random),
                                                        "LEFT",
                                                        "RIGHT")));
        whileRunning(
                writers,
                () ->
                        assertHoldEachTokenOnce(
                                atOnce(reader, KEYS, key -> List.of("LRANGE", key, 0, -1))));
    }

    @Test
    void movedMembersAreEachInExactlyOneSet(ServerProcess server, Client reader) {
        reader.callEach(TOKENS.size(), i -> List.of("SADD", KEYS.getFirst(), TOKENS.get(i)));
        Threads writers =
                writers(
                        server,
                        (writer, random) -> {
                            String from = anyKey(random);
                            String member = writer.call("SRANDMEMBER", from).text();
                            writer.call("SMOVE", from, anyKey(random), member);
                        });
        Object[] union = Stream.concat(Stream.of("SUNION"), KEYS.stream()).toArray();
        whileRunning(
                writers,
                () -> {
                    assertHoldEachTokenOnce(atOnce(reader, KEYS, key -> List.of("SMEMBERS", key)));
                    assertHoldEachTokenOnce(List.of(reader.call(union)));
                });
    }

    @ParameterizedTest
    @CsvSource({
        "SET % v,      DEL %,    SCAN",
        "SADD k %,     SREM k %, SSCAN k",
        "HSET k % v,   HDEL k %, HSCAN k",
        "ZADD k 1 %,   ZREM k %, ZSCAN k"
    })
    void scanMissesNothingWhileOthersGrowAndShrinkItsTables(
            String add, String remove, String scan, ServerProcess server, Client reader) {
        reader.callEach(TOKENS.size(), i -> words(add, TOKENS.get(i)));
        Threads writers =
                new Threads()
                        .start(
                                2,
                                number -> {
                                    Client writer = server.connect();
                                    for (String churn : List.of(add, remove, add, remove)) {
                                        writer.callEach(CHURN, i -> words(churn, number + ":" + i));
                                    }
                                });
        whileRunning(
                writers,
                () -> {
                    Set<String> seen = new HashSet<>();
                    String cursor = "0";
                    do {
                        ParsedReply page =
                                reader.call(
                                        words(scan + " % MATCH token* COUNT 50", cursor).toArray());
                        seen.addAll(page.item(1).texts());
                        cursor = page.item(0).text();
                    } while (!cursor.equals("0"));
                    assertThat(TOKENS).allMatch(seen::contains);
                });
    }

    @Test
    void flushNeverTakesPartOfAnMset(ServerProcess server, Client reader) {
        Threads writers = writers(server, (writer, _) -> setAll(writer, KEYS, 1));
        whileRunning(
                writers,
                () -> {
                    reader.call("FLUSHDB");
                    assertThat(reader.call("DBSIZE").number()).isIn(0L, (long) KEYS.size());
                });
    }

    private static Threads writers(ServerProcess server, BiConsumer<Client, Random> round) {
        return writers(server, ROUNDS, round);
    }

    private static Threads writers(
            ServerProcess server, int rounds, BiConsumer<Client, Random> round) {
        return new Threads()
                .start(
                        WRITERS,
                        number -> {
                            Client writer = server.connect();
                            Random random = new Random(number);
                            for (int i = 0; i < rounds; i++) {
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

    /** Returns the last reply. */
    private static ParsedReply pipeline(Client client, String... commands) {
        return client.callEach(commands.length, i -> List.of(commands[i].split(" "))).getLast();
    }

    /** Reads every key in one transaction. */
    private static List<ParsedReply> atOnce(
            Client client, List<String> keys, Function<String, List<?>> read) {
        client.call("MULTI");
        client.callEach(keys.size(), i -> read.apply(keys.get(i)));
        return client.call("EXEC").items();
    }

    private static void assertHoldEachTokenOnce(List<ParsedReply> collections) {
        assertThat(collections.stream().flatMap(each -> each.texts().stream()).sorted().toList())
                .isEqualTo(TOKENS);
    }

    private static List<String> words(String template, String word) {
        return List.of(template.replace("%", word).split(" "));
    }

    private static String anyKey(Random random) {
        return KEYS.get(random.nextInt(KEYS.size()));
    }

    private static void setAll(Client client, List<String> keys, int value) {
        List<Object> mset = new ArrayList<>(List.of("MSET"));
        keys.forEach(key -> mset.addAll(List.of(key, value)));
        client.call(mset.toArray());
    }

    private static List<ParsedReply> getAll(Client client) {
        return client.call(Stream.concat(Stream.of("MGET"), KEYS.stream()).toArray()).items();
    }
}
