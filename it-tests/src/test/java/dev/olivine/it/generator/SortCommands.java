package dev.olivine.it.generator;

import java.util.List;

/**
 * Sorts keys of its own, since Valkey's order is defined only for some data: it has no order among
 * equal weights under ALPHA, nor for a set that it does not sort, and it collates by its locale.
 */
final class SortCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String element = dice.below(60) == 0 ? "x" : Integer.toString(dice.below(12));
        String weight = dice.oneOf("1", "2", "2.0", "-0", "0", "-3.5", "1e2", "inf", "7", "10");
        return switch (dice.below(16)) {
            case 0 -> Step.of("RPUSH", "sort:list", element, dice.below(12));
            case 1 -> Step.of("SADD", "sort:set", element, dice.below(12));
            case 2 -> Step.of("ZADD", "sort:zset", dice.below(5), element);
            case 3 -> Step.of("MSET", "w" + element, weight, "w" + dice.below(12) + "->", weight);
            case 4 -> Step.of("HSET", dice.oneOf("h", "h", "w") + element, "f", weight);
            case 5 -> Step.of(dice.oneOf("SORT", "SORT_RO"), "sort:list", mistake(dice));
            case 6 ->
                    Step.of("SORT", "sort:set", "BY", "nosort", options(dice), "STORE", "sort:out");
            case 7, 8 -> sort(dice, dice.oneOf("sort:list", "sort:zset"), List.of("BY", "nosort"));
            case 9, 10 ->
                    sort(dice, dice.oneOf("sort:list", "sort:set", "sort:zset"), List.of("ALPHA"));
            case 11 -> sort(dice, source(dice), List.of());
            default -> sort(dice, source(dice), List.of("BY", dice.oneOf("w*", "h*->f", "w*->")));
        };
    }

    private static Step sort(Dice dice, String source, List<String> order) {
        return dice.below(3) == 0
                ? Step.of("SORT", source, "STORE", "sort:out", order, options(dice))
                : Step.of(dice.oneOf("SORT", "SORT_RO"), source, options(dice), order);
    }

    private static String source(Dice dice) {
        return dice.below(10) == 0
                ? dice.oneOf("w1", "h1", "sort:none")
                : dice.oneOf("sort:list", "sort:set", "sort:zset", "sort:out");
    }

    private static List<String> options(Dice dice) {
        return dice.repeat(
                0,
                3,
                () ->
                        switch (dice.below(4)) {
                            case 0 -> dice.oneOf("ASC", "DESC", "desc");
                            case 1 -> List.of("LIMIT", dice.below(6) - 1, dice.integer());
                            default ->
                                    List.of(
                                            "GET",
                                            dice.oneOf("#", "w*", "h*", "h*->f", "w*->f", "w1"));
                        });
    }

    private static List<String> mistake(Dice dice) {
        return dice.repeat(1, 3, () -> dice.oneOf("LIMIT", "LIMIT", "GET", "STORE", "1", "junk"));
    }
}
