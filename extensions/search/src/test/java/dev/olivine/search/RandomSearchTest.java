package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares random queries with a scan of a model, and feeds the parser damaged ones. */
class RandomSearchTest {
    private static final String CREATE =
            "FT.CREATE idx SCHEMA a TEXT NOSTEM b TEXT NOSTEM t TAG INDEXMISSING n NUMERIC v VECTOR"
                    + " FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2";

    private record ModelDocument(List<String> a, List<String> b, List<String> tags, int n) {
        Stream<String> words() {
            return Stream.concat(a.stream(), b.stream());
        }
    }

    private record ModelQuery(String text, Predicate<ModelDocument> test) {}

    private final Random random = new Random(18);

    @Test
    void queriesMatchWhatAScanFinds() {
        Map<String, ModelDocument> model = new TreeMap<>();
        try (SearchFixture server = new SearchFixture()) {
            for (int round = 0; round < 60; round++) {
                IntStream.range(0, 80).forEach(i -> change(server, model));
                if (round == 10) {
                    server.call(CREATE);
                }
                for (int i = 0; round >= 10 && i < 25; i++) {
                    ModelQuery query = query(3);
                    List<String> expected =
                            model.keySet().stream()
                                    .filter(key -> query.test().test(model.get(key)))
                                    .toList();
                    assertThat(server.keys(query.text())).as(query.text()).isEqualTo(expected);
                }
            }
        }
    }

    @Test
    void damagedQueryGivesResultsOrAnErrorButNoFault() {
        String[] pieces =
                "( ) [ ] { } | - ~ @ : ; \" ' * % $ \\ => =>{ =>[KNN w' $p $q @a: @t:{ @n:[ @v @n> 1 1e999 nan -inf é , = $slop: $weight: VECTOR_RANGE ismissing( AS"
                        .split(" ", -1);
        try (SearchFixture server = new SearchFixture()) {
            server.call(CREATE);
            IntStream.range(0, 30).forEach(i -> change(server, new HashMap<>()));
            for (int i = 0; i < 10_000; i++) {
                StringBuilder query =
                        new StringBuilder(query(2).text() + (i % 4 == 0 ? "=>[KNN 3 @v $q]" : ""));
                for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                    int at = random.nextInt(query.length() + 1);
                    query.replace(
                            at, at + random.nextInt(4), pieces[random.nextInt(pieces.length)]);
                }
                String reply =
                        server.call(
                                i % 5 == 0 ? "FT.EXPLAIN idx" : "FT.SEARCH idx",
                                query.toString(),
                                "PARAMS",
                                4,
                                "p",
                                "2",
                                "q",
                                "abcd",
                                "HIGHLIGHT",
                                "DIALECT",
                                1 + i % 3);
                assertThat(reply).as("%s", query).doesNotStartWith("-ERR internal");
            }
        }
    }

    private void change(SearchFixture server, Map<String, ModelDocument> model) {
        String key = "k" + random.nextInt(900);
        server.call("DEL " + key);
        model.remove(key);
        if (random.nextInt(5) > 0) {
            ModelDocument document =
                    new ModelDocument(words(8), words(4), words(3), random.nextInt(200) - 100);
            model.put(key, document);
            server.call(
                    "HSET " + key,
                    "a",
                    String.join(" ", document.a()),
                    "b",
                    String.join(", ", document.b()),
                    "n",
                    document.n(),
                    "v",
                    SearchFixture.vector(document.n()));
            if (!document.tags().isEmpty()) {
                server.call("HSET " + key + " t " + String.join(",", document.tags()));
            }
        }
    }

    private ModelQuery query(int depth) {
        String word = word();
        String other = word();
        String two = word.substring(0, 2);
        int min = random.nextInt(220) - 110;
        int max = min + random.nextInt(60);
        return switch (random.nextInt(depth == 0 ? 9 : 18)) {
            case 0 -> new ModelQuery(word, document -> document.words().anyMatch(word::equals));
            case 1 -> new ModelQuery("@b:" + word, document -> document.b().contains(word));
            case 2 ->
                    new ModelQuery(
                            two + "*",
                            document -> document.words().anyMatch(each -> each.startsWith(two)));
            case 3 ->
                    new ModelQuery(
                            "*" + two,
                            document -> document.words().anyMatch(each -> each.endsWith(two)));
            case 4 ->
                    new ModelQuery(
                            "@a:\"" + word + " " + other + "\"",
                            document ->
                                    Collections.indexOfSubList(document.a(), List.of(word, other))
                                            >= 0);
            case 5 ->
                    new ModelQuery(
                            "@t:{" + word + "|" + other + "}",
                            document ->
                                    document.tags().contains(word)
                                            || document.tags().contains(other));
            case 6 ->
                    new ModelQuery(
                            "@n:[(" + min + " " + max + "]",
                            document -> document.n() > min && document.n() <= max);
            case 7 -> new ModelQuery("ismissing(@t)", document -> document.tags().isEmpty());
            case 8 ->
                    new ModelQuery(
                            "@b:w'*" + word.charAt(0) + "?'",
                            document ->
                                    document.b().stream()
                                            .anyMatch(each -> each.charAt(1) == word.charAt(0)));
            case 9, 10 -> {
                ModelQuery child = query(depth - 1);
                yield new ModelQuery("-(" + child.text() + ")", child.test().negate());
            }
            case 11 -> new ModelQuery("~(" + query(depth - 1).text() + ")", document -> true);
            default -> join(query(depth - 1), query(depth - 1));
        };
    }

    private ModelQuery join(ModelQuery first, ModelQuery second) {
        return random.nextBoolean()
                ? new ModelQuery(
                        "(" + first.text() + " " + second.text() + ")",
                        first.test().and(second.test()))
                : new ModelQuery(
                        "(" + first.text() + "|" + second.text() + ")",
                        first.test().or(second.test()));
    }

    private List<String> words(int bound) {
        return Stream.generate(this::word).limit(random.nextInt(bound)).toList();
    }

    private String word() {
        return random.ints(3, 'x', 'z' + 1)
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }
}
