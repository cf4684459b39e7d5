package dev.olivine.it.generator;

import java.util.List;

final class StringCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = dice.key();
        return switch (dice.below(16)) {
            case 0, 1 -> dice.command("SET", key, dice.value(), options(dice));
            case 2 ->
                    dice.command(
                            dice.pick(
                                    List.of(
                                            List.of("SET", key, dice.value()),
                                            List.of("GETEX", key))),
                            "EXAT",
                            dice.unixSeconds(),
                            options(dice));
            case 3 -> dice.command(dice.oneOf("GET", "GET", "GETDEL", "STRLEN"), key);
            case 4 ->
                    dice.command(
                            dice.oneOf("SETNX", "GETSET", "APPEND", "DELIFEQ"), key, dice.value());
            case 5 -> dice.command("SETEX", key, dice.secondsFromNow(), dice.value());
            case 6 -> dice.command("PSETEX", key, dice.secondsFromNow() * 1000, dice.value());
            case 7 -> dice.command("GETEX", key, options(dice));
            case 8 -> dice.command(dice.oneOf("INCR", "DECR"), key);
            case 9 -> dice.command(dice.oneOf("INCRBY", "DECRBY"), key, dice.integer());
            case 10 ->
                    dice.command(
                            dice.oneOf("GETRANGE", "SUBSTR"), key, dice.integer(), dice.integer());
            case 11 -> dice.command("SETRANGE", key, dice.integer(), dice.value());
            case 12 -> dice.command("MGET", dice.repeat(1, 4, dice::key));
            case 13 -> dice.command(dice.oneOf("MSET", "MSETNX"), pairs(dice));
            case 14 -> {
                List<String> pairs = pairs(dice);
                yield dice.command("MSETEX", pairs.size() / 2, pairs, options(dice));
            }
            default ->
                    dice.command("LCS", key, dice.key(), dice.repeat(0, 3, () -> lcsOption(dice)));
        };
    }

    private static List<String> pairs(Dice dice) {
        return dice.repeat(1, 3, () -> List.of(dice.key(), dice.value()));
    }

    /** Options of SET, GETEX and MSETEX alike, so that each also meets those of the others. */
    private static List<String> options(Dice dice) {
        return dice.repeat(
                0,
                2,
                () ->
                        switch (dice.below(6)) {
                            case 0, 1 -> dice.deadlineOption();
                            case 2 -> List.of("IFEQ", dice.value());
                            default -> dice.oneOf("NX", "XX", "GET", "KEEPTTL", "PERSIST");
                        });
    }

    private static Object lcsOption(Dice dice) {
        return dice.below(4) == 0
                ? List.of("MINMATCHLEN", dice.integer())
                : dice.oneOf("IDX", "IDX", "LEN", "WITHMATCHLEN");
    }
}
