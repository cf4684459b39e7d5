package dev.olivine.it.generator;

import java.util.List;

/** The commands on a stream's entries. Every ID is given, so that none depends on the clock. */
final class StreamGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = key(random);
        return switch (random.below(16)) {
            case 0 -> random.command("XLEN", key);
            case 1 ->
                    random.command(
                            "XRANGE", key, bound(random, "-"), bound(random, "+"), count(random));
            case 2 ->
                    random.command(
                            "XREVRANGE",
                            key,
                            bound(random, "+"),
                            bound(random, "-"),
                            count(random));
            case 3 -> random.command("XDEL", key, random.repeat(1, 3, () -> id(random)));
            case 4 -> random.command("XTRIM", key, trim(random));
            case 5 ->
                    random.command(
                            "XREAD",
                            count(random),
                            "STREAMS",
                            key,
                            key(random),
                            id(random),
                            random.oneOf("0", "$", "+", ">"));
            case 6 ->
                    random.command(
                            "XSETID",
                            key,
                            id(random),
                            maybe(random, "ENTRIESADDED", random.below(20)),
                            maybe(random, "MAXDELETEDID", id(random)));
            case 7 ->
                    random.command(
                            "XADD",
                            key,
                            maybe(random, "NOMKSTREAM"),
                            trim(random),
                            id(random),
                            "f",
                            "v");
            default ->
                    random.command(
                            "XADD",
                            key,
                            "5-*",
                            random.repeat(
                                    1,
                                    2,
                                    () -> List.of(random.oneOf("f", "f", ""), random.integer())));
        };
    }

    /** Mostly one that no other family changes, so that it lasts. Valkey's errors stop at a NUL. */
    static String key(RandomArguments random) {
        return random.below(8) == 0 ? random.key().replace("\0", "") : "stream";
    }

    static String id(RandomArguments random) {
        return random.below(8) == 0
                ? random.oneOf("0", "5", "05-+1", "5-", "-", "4-18446744073709551615")
                : "5-" + random.below(12);
    }

    static String bound(RandomArguments random, String extreme) {
        return random.oneOf(extreme, extreme, id(random), "(" + id(random));
    }

    static List<?> count(RandomArguments random) {
        return maybe(random, "COUNT", random.below(5) - 1);
    }

    static List<?> maybe(RandomArguments random, Object... words) {
        return random.below(3) == 0 ? List.of(words) : List.of();
    }

    private static List<String> trim(RandomArguments random) {
        boolean byLength = random.below(2) == 0;
        return Step.of(
                        byLength ? "MAXLEN" : "MINID",
                        maybe(random, random.oneOf("~", "=")),
                        byLength ? random.below(12) : id(random),
                        maybe(random, "LIMIT", random.below(9)))
                .words();
    }
}
