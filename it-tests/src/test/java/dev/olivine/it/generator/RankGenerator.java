package dev.olivine.it.generator;

import static dev.olivine.it.generator.Rankings.key;
import static dev.olivine.it.generator.Rankings.member;
import static dev.olivine.it.generator.Rankings.perhaps;
import static dev.olivine.it.generator.Rankings.rank;

import java.util.List;
import java.util.stream.IntStream;

/** The commands on ranges of sorted sets. */
final class RankGenerator implements CommandGenerator {
    /** A range of names means something only where all scores are equal, as they are here. */
    private static final String NAMES = "rank:names";

    @Override
    public Step next(RandomArguments random) {
        Step step = random.below(3) == 0 ? byName(random) : byRankOrScore(random);
        return hasNegativeOffset(step.words()) ? next(random) : step;
    }

    private static Step byRankOrScore(RandomArguments random) {
        String key = key(random);
        List<String> ranks = List.of(rank(random), rank(random));
        List<String> scores = List.of(scoreBound(random), scoreBound(random));
        return switch (random.below(10)) {
            case 0 ->
                    random.command(
                            random.oneOf("ZRANGE", "ZREVRANGE"), key, ranks, options(random));
            case 1 -> random.command("ZRANGE", key, ranks, perhaps(random, "REV"), "WITHSCORES");
            case 2, 3 -> random.command("ZRANGE", key, scores, "BYSCORE", options(random));
            case 4, 5 ->
                    random.command(
                            random.oneOf("ZRANGEBYSCORE", "ZREVRANGEBYSCORE"),
                            key,
                            scores,
                            options(random));
            case 6 -> random.command("ZRANGESTORE", key(random), key, ranks, options(random));
            case 7 ->
                    random.command(
                            "ZRANGESTORE", key(random), key, scores, "BYSCORE", options(random));
            case 8 ->
                    random.command(
                            random.oneOf("ZCOUNT", "ZCOUNT", "ZREMRANGEBYSCORE"), key, scores);
            default -> random.command("ZREMRANGEBYRANK", key, ranks);
        };
    }

    /** No word is spoiled, for that could name another key or give another score. */
    private static Step byName(RandomArguments random) {
        boolean anyKey = random.below(6) == 0;
        String key = anyKey ? key(random) : NAMES;
        List<String> names =
                anyKey ? List.of("-", "+") : List.of(nameBound(random), nameBound(random));
        return switch (random.below(9)) {
            case 0, 1 ->
                    add(
                            random.below(4) == 0
                                    ? Rankings.crowd(random)
                                    : random.repeat(1, 8, () -> member(random)));
            case 2, 3 -> Step.of("ZRANGE", key, names, "BYLEX", options(random));
            case 4, 5 ->
                    Step.of(
                            random.oneOf("ZRANGEBYLEX", "ZREVRANGEBYLEX"),
                            key,
                            names,
                            options(random));
            case 6 -> Step.of("ZRANGESTORE", key(random), key, names, "BYLEX", options(random));
            default ->
                    Step.of(random.oneOf("ZLEXCOUNT", "ZLEXCOUNT", "ZREMRANGEBYLEX"), key, names);
        };
    }

    private static Step add(List<String> members) {
        return Step.of(
                "ZADD",
                NAMES,
                members.stream().flatMap(name -> List.of("0", name).stream()).toList());
    }

    private static List<String> options(RandomArguments random) {
        return random.repeat(
                0,
                2,
                () ->
                        switch (random.below(12)) {
                            case 0 -> "BYSCORE";
                            case 1, 2, 3 -> "REV";
                            case 4, 5, 6 -> "WITHSCORES";
                            default ->
                                    List.of(
                                            "LIMIT",
                                            random.below(2) == 0 ? random.below(3) : rank(random),
                                            rank(random));
                        });
    }

    private static String scoreBound(RandomArguments random) {
        return random.oneOf("", "(") + Rankings.scoreOrNot(random);
    }

    private static String nameBound(RandomArguments random) {
        return random.below(3) == 0
                ? random.oneOf("-", "+", "-", "+", "-", "+", "", "x", "+x")
                : random.oneOf("[", "(") + member(random);
    }

    /** Valkey selects nothing then from a small set, but counts from the end in a large one. */
    private static boolean hasNegativeOffset(List<String> words) {
        return IntStream.range(1, words.size())
                .anyMatch(
                        i ->
                                words.get(i - 1).equalsIgnoreCase("LIMIT")
                                        && words.get(i).startsWith("-"));
    }
}
