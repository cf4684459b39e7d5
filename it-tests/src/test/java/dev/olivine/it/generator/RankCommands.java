package dev.olivine.it.generator;

import static dev.olivine.it.generator.Rankings.key;
import static dev.olivine.it.generator.Rankings.member;
import static dev.olivine.it.generator.Rankings.perhaps;
import static dev.olivine.it.generator.Rankings.rank;

import java.util.List;
import java.util.stream.IntStream;

/** The commands on ranges of sorted sets. */
final class RankCommands implements Family {
    /** A range of names means something only where all scores are equal, as they are here. */
    private static final String NAMES = "rank:names";

    @Override
    public Step next(Dice dice) {
        Step step = dice.below(3) == 0 ? byName(dice) : byRankOrScore(dice);
        return hasNegativeOffset(step.words()) ? next(dice) : step;
    }

    private static Step byRankOrScore(Dice dice) {
        String key = key(dice);
        List<String> ranks = List.of(rank(dice), rank(dice));
        List<String> scores = List.of(scoreBound(dice), scoreBound(dice));
        return switch (dice.below(10)) {
            case 0 -> dice.command(dice.oneOf("ZRANGE", "ZREVRANGE"), key, ranks, options(dice));
            case 1 -> dice.command("ZRANGE", key, ranks, perhaps(dice, "REV"), "WITHSCORES");
            case 2, 3 -> dice.command("ZRANGE", key, scores, "BYSCORE", options(dice));
            case 4, 5 ->
                    dice.command(
                            dice.oneOf("ZRANGEBYSCORE", "ZREVRANGEBYSCORE"),
                            key,
                            scores,
                            options(dice));
            case 6 -> dice.command("ZRANGESTORE", key(dice), key, ranks, options(dice));
            case 7 -> dice.command("ZRANGESTORE", key(dice), key, scores, "BYSCORE", options(dice));
            case 8 -> dice.command(dice.oneOf("ZCOUNT", "ZCOUNT", "ZREMRANGEBYSCORE"), key, scores);
            default -> dice.command("ZREMRANGEBYRANK", key, ranks);
        };
    }

    /** No word is spoiled, for that could name another key or give another score. */
    private static Step byName(Dice dice) {
        boolean anyKey = dice.below(6) == 0;
        String key = anyKey ? key(dice) : NAMES;
        List<String> names = anyKey ? List.of("-", "+") : List.of(nameBound(dice), nameBound(dice));
        return switch (dice.below(9)) {
            case 0, 1 ->
                    add(
                            dice.below(4) == 0
                                    ? Rankings.crowd(dice)
                                    : dice.repeat(1, 8, () -> member(dice)));
            case 2, 3 -> Step.of("ZRANGE", key, names, "BYLEX", options(dice));
            case 4, 5 ->
                    Step.of(dice.oneOf("ZRANGEBYLEX", "ZREVRANGEBYLEX"), key, names, options(dice));
            case 6 -> Step.of("ZRANGESTORE", key(dice), key, names, "BYLEX", options(dice));
            default -> Step.of(dice.oneOf("ZLEXCOUNT", "ZLEXCOUNT", "ZREMRANGEBYLEX"), key, names);
        };
    }

    private static Step add(List<String> members) {
        return Step.of(
                "ZADD",
                NAMES,
                members.stream().flatMap(name -> List.of("0", name).stream()).toList());
    }

    private static List<String> options(Dice dice) {
        return dice.repeat(
                0,
                2,
                () ->
                        switch (dice.below(12)) {
                            case 0 -> "BYSCORE";
                            case 1, 2, 3 -> "REV";
                            case 4, 5, 6 -> "WITHSCORES";
                            default ->
                                    List.of(
                                            "LIMIT",
                                            dice.below(2) == 0 ? dice.below(3) : rank(dice),
                                            rank(dice));
                        });
    }

    private static String scoreBound(Dice dice) {
        return dice.oneOf("", "(") + Rankings.scoreOrNot(dice);
    }

    private static String nameBound(Dice dice) {
        return dice.below(3) == 0
                ? dice.oneOf("-", "+", "-", "+", "-", "+", "", "x", "+x")
                : dice.oneOf("[", "(") + member(dice);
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
