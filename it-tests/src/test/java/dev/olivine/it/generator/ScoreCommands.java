package dev.olivine.it.generator;

import static dev.olivine.it.generator.Rankings.key;
import static dev.olivine.it.generator.Rankings.member;
import static dev.olivine.it.generator.Rankings.perhaps;
import static dev.olivine.it.generator.Rankings.rank;
import static dev.olivine.it.generator.Rankings.score;
import static dev.olivine.it.generator.Rankings.scoreOrNot;

import dev.olivine.it.harness.Reply;

import java.util.List;

/** The commands on the members of sorted sets, and those that combine the sets. */
final class ScoreCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = key(dice);
        return switch (dice.below(21)) {
            case 0, 1, 2 -> dice.command("ZADD", key, pairs(dice, 6));
            case 3, 4, 5 -> addIf(dice, key);
            case 6 -> Step.of("ZADD", key, crowd(dice));
            case 7 -> dice.command("ZINCRBY", key, scoreOrNot(dice), member(dice));
            case 8 -> dice.command("ZREM", key, dice.repeat(1, 4, () -> member(dice)));
            case 9 -> dice.command("ZCARD", key);
            case 10 -> dice.command("ZSCORE", key, member(dice));
            case 11 -> dice.command("ZMSCORE", key, dice.repeat(1, 4, () -> member(dice)));
            case 12 ->
                    dice.command(
                            dice.oneOf("ZRANK", "ZREVRANK"),
                            key,
                            member(dice),
                            perhaps(dice, "WITHSCORE"));
            case 13 ->
                    dice.command(dice.oneOf("ZPOPMIN", "ZPOPMAX"), key, perhaps(dice, rank(dice)));
            case 14 ->
                    dice.command(
                            "ZMPOP",
                            counted(dice),
                            dice.oneOf("MIN", "MAX"),
                            perhaps(dice, "COUNT", rank(dice)));
            case 15 -> draw(dice, key);
            case 16 -> scan(dice, key);
            case 17 ->
                    dice.command("ZINTERCARD", counted(dice), perhaps(dice, "LIMIT", rank(dice)));
            default -> combine(dice, key);
        };
    }

    /** A long name makes Valkey's set a large one even if XX keeps it out, so none is given. */
    private static Step addIf(Dice dice, String key) {
        List<String> options =
                dice.repeat(1, 3, () -> dice.oneOf("NX", "XX", "GT", "LT", "CH", "INCR"));
        List<String> pairs = pairs(dice, 2);
        return options.contains("XX") && pairs.contains(Rankings.LONG_MEMBER)
                ? addIf(dice, key)
                : dice.command("ZADD", key, options, pairs);
    }

    private static List<String> pairs(Dice dice, int most) {
        return dice.repeat(1, most, () -> List.of(scoreOrNot(dice), member(dice)));
    }

    private static List<String> crowd(Dice dice) {
        return Rankings.crowd(dice).stream()
                .flatMap(member -> List.of(score(dice), member).stream())
                .toList();
    }

    private static List<String> counted(Dice dice) {
        List<String> keys = dice.repeat(1, 3, () -> key(dice));
        return Step.of(keys.size(), keys).words();
    }

    private static Step combine(Dice dice, String destination) {
        String name = dice.oneOf("ZUNION", "ZUNION", "ZINTER", "ZINTER", "ZDIFF");
        List<String> inputs = counted(dice);
        int count = inputs.size() - 1;
        List<String> options =
                dice.repeat(
                        0,
                        name.equals("ZDIFF") ? 1 : 3,
                        () ->
                                dice.below(2) == 0
                                        ? List.of("AGGREGATE", dice.oneOf("SUM", "MIN", "MAX"))
                                        : Step.of(
                                                        "WEIGHTS",
                                                        dice.repeat(
                                                                count,
                                                                count,
                                                                () -> scoreOrNot(dice)))
                                                .words());
        return dice.below(2) == 0
                ? dice.command(name, inputs, options, perhaps(dice, "WITHSCORES"))
                : dice.command(name + "STORE", destination, inputs, options);
    }

    /** A count above any set's size draws every member, and so shows which may be drawn. */
    private static Step draw(Dice dice, String key) {
        if (dice.below(3) == 0) {
            return Step.of("ZRANDMEMBER", key, 5000, perhaps(dice, "WITHSCORES")).inAnyOrder();
        }
        String count = dice.below(8) == 0 ? "-9223372036854775808" : "" + (dice.below(25) - 12);
        Step step =
                dice.command("ZRANDMEMBER", key, perhaps(dice, count, perhaps(dice, "WITHSCORES")));
        return new Step(step.words(), (a, b) -> !a.isError() && sameShape(a, b));
    }

    /** Valkey's ZSCAN prints a large set's scores with 17 digits, so only names are compared. */
    private static Step scan(Dice dice, String key) {
        List<String> match = perhaps(dice, "MATCH", dice.oneOf("m1*", "?", "*"));
        if (dice.below(2) == 0) {
            return dice.command("ZSCAN", key, 0, match, perhaps(dice, "COUNT", dice.integer()))
                    .anyValue();
        }
        Step step = Step.of("ZSCAN", key, 0, match, "COUNT", 5000, "NOSCORES");
        return new Step(
                step.words(),
                (a, b) -> !a.isError() && step.inAnyOrder().agree(a.item(1), b.item(1)));
    }

    private static boolean sameShape(Reply a, Reply b) {
        return a.type() == b.type()
                && a.items().size() == b.items().size()
                && (a.items().isEmpty() || sameShape(a.items().getLast(), b.items().getLast()));
    }
}
