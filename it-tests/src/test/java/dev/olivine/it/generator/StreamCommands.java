package dev.olivine.it.generator;

import java.util.List;

/** The commands on a stream's entries. Every ID is given, so that none depends on the clock. */
final class StreamCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = key(dice);
        return switch (dice.below(16)) {
            case 0 -> dice.command("XLEN", key);
            case 1 -> dice.command("XRANGE", key, bound(dice, "-"), bound(dice, "+"), count(dice));
            case 2 ->
                    dice.command("XREVRANGE", key, bound(dice, "+"), bound(dice, "-"), count(dice));
            case 3 -> dice.command("XDEL", key, dice.repeat(1, 3, () -> id(dice)));
            case 4 -> dice.command("XTRIM", key, trim(dice));
            case 5 ->
                    dice.command(
                            "XREAD",
                            count(dice),
                            "STREAMS",
                            key,
                            key(dice),
                            id(dice),
                            dice.oneOf("0", "$", "+", ">"));
            case 6 ->
                    dice.command(
                            "XSETID",
                            key,
                            id(dice),
                            maybe(dice, "ENTRIESADDED", dice.below(20)),
                            maybe(dice, "MAXDELETEDID", id(dice)));
            case 7 ->
                    dice.command(
                            "XADD", key, maybe(dice, "NOMKSTREAM"), trim(dice), id(dice), "f", "v");
            default ->
                    dice.command(
                            "XADD",
                            key,
                            "5-*",
                            dice.repeat(
                                    1, 2, () -> List.of(dice.oneOf("f", "f", ""), dice.integer())));
        };
    }

    /** Mostly one that no other family changes, so that it lasts. Valkey's errors stop at a NUL. */
    static String key(Dice dice) {
        return dice.below(8) == 0 ? dice.key().replace("\0", "") : "stream";
    }

    static String id(Dice dice) {
        return dice.below(8) == 0
                ? dice.oneOf("0", "5", "05-+1", "5-", "-", "4-18446744073709551615")
                : "5-" + dice.below(12);
    }

    static String bound(Dice dice, String extreme) {
        return dice.oneOf(extreme, extreme, id(dice), "(" + id(dice));
    }

    static List<?> count(Dice dice) {
        return maybe(dice, "COUNT", dice.below(5) - 1);
    }

    static List<?> maybe(Dice dice, Object... words) {
        return dice.below(3) == 0 ? List.of(words) : List.of();
    }

    private static List<String> trim(Dice dice) {
        boolean byLength = dice.below(2) == 0;
        return Step.of(
                        byLength ? "MAXLEN" : "MINID",
                        maybe(dice, dice.oneOf("~", "=")),
                        byLength ? dice.below(12) : id(dice),
                        maybe(dice, "LIMIT", dice.below(9)))
                .words();
    }
}
