package dev.olivine.it.generator;

import java.util.List;

final class SetCommands implements Family {
    /**
     * Its members are all of one pattern, so a random one can be judged without seeing the rest.
     */
    private static final String DRAWN = "set:drawn";

    /** It never has two members, so that both servers pop the same. */
    private static final String LONELY = "set:lonely";

    @Override
    public Step next(Dice dice) {
        String key = key(dice);
        List<String> members = dice.repeat(1, 4, () -> Members.name(dice));
        List<String> keys = dice.repeat(1, 3, () -> key(dice));
        String operation = dice.oneOf("SINTER", "SUNION", "SDIFF");
        return switch (dice.below(17)) {
            case 0, 1, 2 -> dice.command("SADD", key, members);
            case 3, 4 -> dice.command(dice.oneOf("SREM", "SMISMEMBER"), key, members);
            case 5 -> dice.command("SMOVE", key, key(dice), Members.name(dice));
            case 6 -> dice.command("SISMEMBER", key, Members.name(dice));
            case 7 -> dice.command(dice.oneOf("SCARD", "SMEMBERS"), key).inAnyOrder();
            case 8 -> dice.command(operation, keys).inAnyOrder();
            case 9 -> dice.command(operation + "STORE", key, keys);
            case 10 ->
                    dice.command(
                            "SINTERCARD",
                            keys.size(),
                            keys,
                            dice.repeat(0, 2, () -> List.of("LIMIT", dice.integer())));
            case 11 -> Members.scan(dice, "SSCAN", key);
            case 12 ->
                    Step.of(
                            dice.oneOf("SADD", "SADD", "SREM"),
                            key,
                            Members.many(dice, dice.oneOf("", "m")));
            case 13 -> pop(dice, key);
            case 14 -> Step.of("SADD", DRAWN, Members.many(dice, "m"));
            case 15 -> draw(dice);
            default ->
                    dice.below(2) == 0
                            ? dice.command("SRANDMEMBER", key, 2).anyValue()
                            : Step.of("SRANDMEMBER", key, Members.ALL).inAnyOrder();
        };
    }

    private static String key(Dice dice) {
        return Members.key(dice, "set:");
    }

    private static Step pop(Dice dice, String key) {
        return switch (dice.below(4)) {
            case 0 -> Step.of("SADD", LONELY, "only");
            case 1 -> Step.of("SPOP", LONELY, dice.repeat(0, 2, dice::integer));
            default ->
                    Step.of("SPOP", key, dice.oneOf("0", "-1", "x", "" + Members.ALL)).inAnyOrder();
        };
    }

    private static Step draw(Dice dice) {
        String count = Members.drawCount(dice);
        return Members.drawn(
                Step.of("SRANDMEMBER", DRAWN, dice.repeat(0, 1, () -> count)),
                1,
                count.startsWith("-"),
                drawn -> drawn.getFirst().matches("m\\d+"));
    }
}
