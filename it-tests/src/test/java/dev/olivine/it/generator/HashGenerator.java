package dev.olivine.it.generator;

import java.util.List;

final class HashGenerator implements CommandGenerator {
    /** Its fields are all of one pattern, so a random one can be judged without seeing the rest. */
    private static final String DRAWN = "hash:drawn";

    @Override
    public Step next(RandomArguments random) {
        String key = key(random);
        String field = MemberNames.name(random);
        return switch (random.below(16)) {
            case 0, 1, 2 ->
                    random.command(
                            random.oneOf("HSET", "HSET", "HMSET"),
                            key,
                            random.repeat(1, 4, () -> pair(random)));
            case 3 -> random.command("HSETNX", key, field, random.value());
            case 4 -> random.command("HINCRBY", key, field, random.integer());
            case 5 -> addDecimal(random, key);
            case 6, 7 ->
                    random.command(
                            random.oneOf("HDEL", "HMGET"),
                            key,
                            random.repeat(1, 5, () -> MemberNames.name(random)));
            case 8 -> random.command(random.oneOf("HGET", "HEXISTS", "HSTRLEN"), key, field);
            case 9 -> random.command("HLEN", key);
            case 10 -> random.command(random.oneOf("HKEYS", "HVALS"), key).inAnyOrder();
            case 11 -> MemberNames.inAnyOrder(random.command("HGETALL", key), 2);
            case 12 -> MemberNames.scan(random, "HSCAN", key);
            case 13 -> fill(random, random.below(3) == 0 ? key : DRAWN);
            case 14 -> draw(random);
            default ->
                    random.below(2) == 0
                            ? random.command("HRANDFIELD", key, 2, "WITHVALUES").anyValue()
                            : MemberNames.inAnyOrder(
                                    Step.of("HRANDFIELD", key, MemberNames.ALL, "WITHVALUES"), 2);
        };
    }

    static String key(RandomArguments random) {
        return MemberNames.key(random, "hash:");
    }

    static List<String> pair(RandomArguments random) {
        return List.of(MemberNames.name(random), random.value());
    }

    /** Keeps to a field of its own, and to numbers that are exact in decimal and in binary. */
    private static Step addDecimal(RandomArguments random, String key) {
        String number = random.oneOf("1", "-3", "0.5", "-.25", "5e3", "", "x", " 1", "nan", "inf");
        return Step.of(random.below(4) == 0 ? "HSET" : "HINCRBYFLOAT", key, "float", number);
    }

    private static Step fill(RandomArguments random, String key) {
        return Step.of(
                "HSET",
                key,
                MemberNames.many(random, "f").stream()
                        .flatMap(field -> List.of(field, "of " + field).stream())
                        .toList());
    }

    private static Step draw(RandomArguments random) {
        String count = MemberNames.drawCount(random);
        List<String> arguments = List.of(count, "WITHVALUES").subList(0, random.below(3));
        return MemberNames.drawn(
                Step.of("HRANDFIELD", DRAWN, arguments),
                Math.max(arguments.size(), 1),
                count.startsWith("-"),
                drawn ->
                        drawn.getFirst().matches("f\\d+")
                                && (drawn.size() == 1
                                        || drawn.getLast().equals("of " + drawn.getFirst())));
    }
}
