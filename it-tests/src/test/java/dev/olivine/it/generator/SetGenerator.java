package dev.olivine.it.generator;

import java.util.List;

final class SetGenerator implements CommandGenerator {
    /**
     * Its members are all of one pattern, so a random one can be judged without seeing the rest.
     */
    private static final String DRAWN = "set:drawn";

    /** It never has two members, so that both servers pop the same. */
    private static final String LONELY = "set:lonely";

    @Override
    public Step next(RandomArguments random) {
        String key = key(random);
        List<String> members = random.repeat(1, 4, () -> MemberNames.name(random));
        List<String> keys = random.repeat(1, 3, () -> key(random));
        String operation = random.oneOf("SINTER", "SUNION", "SDIFF");
        return switch (random.below(17)) {
            case 0, 1, 2 -> random.command("SADD", key, members);
            case 3, 4 -> random.command(random.oneOf("SREM", "SMISMEMBER"), key, members);
            case 5 -> random.command("SMOVE", key, key(random), MemberNames.name(random));
            case 6 -> random.command("SISMEMBER", key, MemberNames.name(random));
            case 7 -> random.command(random.oneOf("SCARD", "SMEMBERS"), key).inAnyOrder();
            case 8 -> random.command(operation, keys).inAnyOrder();
            case 9 -> random.command(operation + "STORE", key, keys);
            case 10 ->
                    random.command(
                            "SINTERCARD",
                            keys.size(),
                            keys,
                            random.repeat(0, 2, () -> List.of("LIMIT", random.integer())));
            case 11 -> MemberNames.scan(random, "SSCAN", key);
            case 12 ->
                    Step.of(
                            random.oneOf("SADD", "SADD", "SREM"),
                            key,
                            MemberNames.many(random, random.oneOf("", "m")));
            case 13 -> pop(random, key);
            case 14 -> Step.of("SADD", DRAWN, MemberNames.many(random, "m"));
            case 15 -> draw(random);
            default ->
                    random.below(2) == 0
                            ? random.command("SRANDMEMBER", key, 2).anyValue()
                            : Step.of("SRANDMEMBER", key, MemberNames.ALL).inAnyOrder();
        };
    }

    private static String key(RandomArguments random) {
        return MemberNames.key(random, "set:");
    }

    private static Step pop(RandomArguments random, String key) {
        return switch (random.below(4)) {
            case 0 -> Step.of("SADD", LONELY, "only");
            case 1 -> Step.of("SPOP", LONELY, random.repeat(0, 2, random::integer));
            default ->
                    Step.of("SPOP", key, random.oneOf("0", "-1", "x", "" + MemberNames.ALL))
                            .inAnyOrder();
        };
    }

    private static Step draw(RandomArguments random) {
        String count = MemberNames.drawCount(random);
        return MemberNames.drawn(
                Step.of("SRANDMEMBER", DRAWN, random.repeat(0, 1, () -> count)),
                1,
                count.startsWith("-"),
                drawn -> drawn.getFirst().matches("m\\d+"));
    }
}
