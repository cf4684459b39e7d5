package dev.olivine.it.generator;

import java.util.List;

/**
 * Sorts keys of its own, since Valkey's order is defined only for some data: it has no order among
 * equal weights under ALPHA, nor for a set that it does not sort, and it collates by its locale.
 */
final class SortGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String element = random.below(60) == 0 ? "x" : Integer.toString(random.below(12));
        String weight = random.oneOf("1", "2", "2.0", "-0", "0", "-3.5", "1e2", "inf", "7", "10");
        return switch (random.below(16)) {
            case 0 -> Step.of("RPUSH", "sort:list", element, random.below(12));
            case 1 -> Step.of("SADD", "sort:set", element, random.below(12));
            case 2 -> Step.of("ZADD", "sort:zset", random.below(5), element);
            case 3 -> Step.of("MSET", "w" + element, weight, "w" + random.below(12) + "->", weight);
            case 4 -> Step.of("HSET", random.oneOf("h", "h", "w") + element, "f", weight);
            case 5 -> Step.of(random.oneOf("SORT", "SORT_RO"), "sort:list", mistake(random));
            case 6 ->
                    Step.of(
                            "SORT",
                            "sort:set",
                            "BY",
                            "nosort",
                            options(random),
                            "STORE",
                            "sort:out");
            case 7, 8 ->
                    sort(random, random.oneOf("sort:list", "sort:zset"), List.of("BY", "nosort"));
            case 9, 10 ->
                    sort(
                            random,
                            random.oneOf("sort:list", "sort:set", "sort:zset"),
                            List.of("ALPHA"));
            case 11 -> sort(random, source(random), List.of());
            default ->
                    sort(
                            random,
                            source(random),
                            List.of("BY", random.oneOf("w*", "h*->f", "w*->")));
        };
    }

    private static Step sort(RandomArguments random, String source, List<String> order) {
        return random.below(3) == 0
                ? Step.of("SORT", source, "STORE", "sort:out", order, options(random))
                : Step.of(random.oneOf("SORT", "SORT_RO"), source, options(random), order);
    }

    private static String source(RandomArguments random) {
        return random.below(10) == 0
                ? random.oneOf("w1", "h1", "sort:none")
                : random.oneOf("sort:list", "sort:set", "sort:zset", "sort:out");
    }

    private static List<String> options(RandomArguments random) {
        return random.repeat(
                0,
                3,
                () ->
                        switch (random.below(4)) {
                            case 0 -> random.oneOf("ASC", "DESC", "desc");
                            case 1 -> List.of("LIMIT", random.below(6) - 1, random.integer());
                            default ->
                                    List.of(
                                            "GET",
                                            random.oneOf("#", "w*", "h*", "h*->f", "w*->f", "w1"));
                        });
    }

    private static List<String> mistake(RandomArguments random) {
        return random.repeat(
                1, 3, () -> random.oneOf("LIMIT", "LIMIT", "GET", "STORE", "1", "junk"));
    }
}
