package dev.olivine.it.generator;

import java.util.List;

final class StringGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = random.key();
        return switch (random.below(16)) {
            case 0, 1 -> random.command("SET", key, random.value(), options(random));
            case 2 ->
                    random.command(
                            random.pick(
                                    List.of(
                                            List.of("SET", key, random.value()),
                                            List.of("GETEX", key))),
                            "EXAT",
                            random.unixSeconds(),
                            options(random));
            case 3 -> random.command(random.oneOf("GET", "GET", "GETDEL", "STRLEN"), key);
            case 4 ->
                    random.command(
                            random.oneOf("SETNX", "GETSET", "APPEND", "DELIFEQ"),
                            key,
                            random.value());
            case 5 -> random.command("SETEX", key, random.secondsFromNow(), random.value());
            case 6 -> random.command("PSETEX", key, random.secondsFromNow() * 1000, random.value());
            case 7 -> random.command("GETEX", key, options(random));
            case 8 -> random.command(random.oneOf("INCR", "DECR"), key);
            case 9 -> random.command(random.oneOf("INCRBY", "DECRBY"), key, random.integer());
            case 10 ->
                    random.command(
                            random.oneOf("GETRANGE", "SUBSTR"),
                            key,
                            random.integer(),
                            random.integer());
            case 11 -> random.command("SETRANGE", key, random.integer(), random.value());
            case 12 -> random.command("MGET", random.repeat(1, 4, random::key));
            case 13 -> random.command(random.oneOf("MSET", "MSETNX"), pairs(random));
            case 14 -> {
                List<String> pairs = pairs(random);
                yield random.command("MSETEX", pairs.size() / 2, pairs, options(random));
            }
            default ->
                    random.command(
                            "LCS", key, random.key(), random.repeat(0, 3, () -> lcsOption(random)));
        };
    }

    private static List<String> pairs(RandomArguments random) {
        return random.repeat(1, 3, () -> List.of(random.key(), random.value()));
    }

    /** Options of SET, GETEX and MSETEX alike, so that each also meets those of the others. */
    private static List<String> options(RandomArguments random) {
        return random.repeat(
                0,
                2,
                () ->
                        switch (random.below(6)) {
                            case 0, 1 -> random.deadlineOption();
                            case 2 -> List.of("IFEQ", random.value());
                            default -> random.oneOf("NX", "XX", "GET", "KEEPTTL", "PERSIST");
                        });
    }

    private static Object lcsOption(RandomArguments random) {
        return random.below(4) == 0
                ? List.of("MINMATCHLEN", random.integer())
                : random.oneOf("IDX", "IDX", "LEN", "WITHMATCHLEN");
    }
}
