package dev.olivine.it.generator;

import java.util.List;

final class HashCommands implements Family {
    /** Its fields are all of one pattern, so a random one can be judged without seeing the rest. */
    private static final String DRAWN = "hash:drawn";

    @Override
    public Step next(Dice dice) {
        String key = key(dice);
        String field = Members.name(dice);
        return switch (dice.below(16)) {
            case 0, 1, 2 ->
                    dice.command(
                            dice.oneOf("HSET", "HSET", "HMSET"),
                            key,
                            dice.repeat(1, 4, () -> pair(dice)));
            case 3 -> dice.command("HSETNX", key, field, dice.value());
            case 4 -> dice.command("HINCRBY", key, field, dice.integer());
            case 5 -> addDecimal(dice, key);
            case 6, 7 ->
                    dice.command(
                            dice.oneOf("HDEL", "HMGET"),
                            key,
                            dice.repeat(1, 5, () -> Members.name(dice)));
            case 8 -> dice.command(dice.oneOf("HGET", "HEXISTS", "HSTRLEN"), key, field);
            case 9 -> dice.command("HLEN", key);
            case 10 -> dice.command(dice.oneOf("HKEYS", "HVALS"), key).inAnyOrder();
            case 11 -> Members.inAnyOrder(dice.command("HGETALL", key), 2);
            case 12 -> Members.scan(dice, "HSCAN", key);
            case 13 -> fill(dice, dice.below(3) == 0 ? key : DRAWN);
            case 14 -> draw(dice);
            default ->
                    dice.below(2) == 0
                            ? dice.command("HRANDFIELD", key, 2, "WITHVALUES").anyValue()
                            : Members.inAnyOrder(
                                    Step.of("HRANDFIELD", key, Members.ALL, "WITHVALUES"), 2);
        };
    }

    static String key(Dice dice) {
        return Members.key(dice, "hash:");
    }

    static List<String> pair(Dice dice) {
        return List.of(Members.name(dice), dice.value());
    }

    /** Keeps to a field of its own, and to numbers that are exact in decimal and in binary. */
    private static Step addDecimal(Dice dice, String key) {
        String number = dice.oneOf("1", "-3", "0.5", "-.25", "5e3", "", "x", " 1", "nan", "inf");
        return Step.of(dice.below(4) == 0 ? "HSET" : "HINCRBYFLOAT", key, "float", number);
    }

    private static Step fill(Dice dice, String key) {
        return Step.of(
                "HSET",
                key,
                Members.many(dice, "f").stream()
                        .flatMap(field -> List.of(field, "of " + field).stream())
                        .toList());
    }

    private static Step draw(Dice dice) {
        String count = Members.drawCount(dice);
        List<String> arguments = List.of(count, "WITHVALUES").subList(0, dice.below(3));
        return Members.drawn(
                Step.of("HRANDFIELD", DRAWN, arguments),
                Math.max(arguments.size(), 1),
                count.startsWith("-"),
                drawn ->
                        drawn.getFirst().matches("f\\d+")
                                && (drawn.size() == 1
                                        || drawn.getLast().equals("of " + drawn.getFirst())));
    }
}
