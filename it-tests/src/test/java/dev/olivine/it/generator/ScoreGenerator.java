package dev.olivine.it.generator;

import static dev.olivine.it.generator.Rankings.key;
import static dev.olivine.it.generator.Rankings.member;
import static dev.olivine.it.generator.Rankings.perhaps;
import static dev.olivine.it.generator.Rankings.rank;
import static dev.olivine.it.generator.Rankings.score;
import static dev.olivine.it.generator.Rankings.scoreOrNot;

import dev.olivine.it.harness.ParsedReply;

import java.util.List;

/** The commands on the members of sorted sets, and those that combine the sets. */
final class ScoreGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = key(random);
        return switch (random.below(21)) {
            case 0, 1, 2 -> random.command("ZADD", key, pairs(random, 6));
            case 3, 4, 5 -> addIf(random, key);
            case 6 -> Step.of("ZADD", key, crowd(random));
            case 7 -> random.command("ZINCRBY", key, scoreOrNot(random), member(random));
            case 8 -> random.command("ZREM", key, random.repeat(1, 4, () -> member(random)));
            case 9 -> random.command("ZCARD", key);
            case 10 -> random.command("ZSCORE", key, member(random));
            case 11 -> random.command("ZMSCORE", key, random.repeat(1, 4, () -> member(random)));
            case 12 ->
                    random.command(
                            random.oneOf("ZRANK", "ZREVRANK"),
                            key,
                            member(random),
                            perhaps(random, "WITHSCORE"));
            case 13 ->
                    random.command(
                            random.oneOf("ZPOPMIN", "ZPOPMAX"), key, perhaps(random, rank(random)));
            case 14 ->
                    random.command(
                            "ZMPOP",
                            counted(random),
                            random.oneOf("MIN", "MAX"),
                            perhaps(random, "COUNT", rank(random)));
            case 15 -> draw(random, key);
            case 16 -> scan(random, key);
            case 17 ->
                    random.command(
                            "ZINTERCARD", counted(random), perhaps(random, "LIMIT", rank(random)));
            default -> combine(random, key);
        };
    }

    /** A long name makes Valkey's set a large one even if XX keeps it out, so none is given. */
    private static Step addIf(RandomArguments random, String key) {
        List<String> options =
                random.repeat(1, 3, () -> random.oneOf("NX", "XX", "GT", "LT", "CH", "INCR"));
        List<String> pairs = pairs(random, 2);
        return options.contains("XX") && pairs.contains(Rankings.LONG_MEMBER)
                ? addIf(random, key)
                : random.command("ZADD", key, options, pairs);
    }

    private static List<String> pairs(RandomArguments random, int most) {
        return random.repeat(1, most, () -> List.of(scoreOrNot(random), member(random)));
    }

    private static List<String> crowd(RandomArguments random) {
        return Rankings.crowd(random).stream()
                .flatMap(member -> List.of(score(random), member).stream())
                .toList();
    }

    private static List<String> counted(RandomArguments random) {
        List<String> keys = random.repeat(1, 3, () -> key(random));
        return Step.of(keys.size(), keys).words();
    }

    private static Step combine(RandomArguments random, String destination) {
        String name = random.oneOf("ZUNION", "ZUNION", "ZINTER", "ZINTER", "ZDIFF");
        List<String> inputs = counted(random);
        int count = inputs.size() - 1;
        List<String> options =
                random.repeat(
                        0,
                        name.equals("ZDIFF") ? 1 : 3,
                        () ->
                                random.below(2) == 0
                                        ? List.of("AGGREGATE", random.oneOf("SUM", "MIN", "MAX"))
                                        : Step.of(
                                                        "WEIGHTS",
                                                        random.repeat(
                                                                count,
                                                                count,
                                                                () -> scoreOrNot(random)))
                                                .words());
        return random.below(2) == 0
                ? random.command(name, inputs, options, perhaps(random, "WITHSCORES"))
                : random.command(name + "STORE", destination, inputs, options);
    }

    /** A count above any set's size draws every member, and so shows which may be drawn. */
    private static Step draw(RandomArguments random, String key) {
        if (random.below(3) == 0) {
            return Step.of("ZRANDMEMBER", key, 5000, perhaps(random, "WITHSCORES")).inAnyOrder();
        }
        String count = random.below(8) == 0 ? "-9223372036854775808" : "" + (random.below(25) - 12);
        Step step =
                random.command(
                        "ZRANDMEMBER", key, perhaps(random, count, perhaps(random, "WITHSCORES")));
        return new Step(step.words(), (a, b) -> !a.isError() && sameShape(a, b));
    }

    /** Valkey's ZSCAN prints a large set's scores with 17 digits, so only names are compared. */
    private static Step scan(RandomArguments random, String key) {
        List<String> match = perhaps(random, "MATCH", random.oneOf("m1*", "?", "*"));
        if (random.below(2) == 0) {
            return random.command(
                            "ZSCAN", key, 0, match, perhaps(random, "COUNT", random.integer()))
                    .anyValue();
        }
        Step step = Step.of("ZSCAN", key, 0, match, "COUNT", 5000, "NOSCORES");
        return new Step(
                step.words(),
                (a, b) -> !a.isError() && step.inAnyOrder().agree(a.item(1), b.item(1)));
    }

    private static boolean sameShape(ParsedReply a, ParsedReply b) {
        return a.type() == b.type()
                && a.items().size() == b.items().size()
                && (a.items().isEmpty() || sameShape(a.items().getLast(), b.items().getLast()));
    }
}
