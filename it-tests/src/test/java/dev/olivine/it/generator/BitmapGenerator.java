package dev.olivine.it.generator;

import java.util.List;

final class BitmapGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = random.key();
        return switch (random.below(10)) {
            case 0, 1 -> random.command("SETBIT", key, offset(random), random.below(2));
            case 2 -> random.command("GETBIT", key, offset(random));
            case 3 -> random.command("BITCOUNT", key, span(random));
            case 4 -> random.command("BITPOS", key, random.below(2), span(random));
            case 5 ->
                    random.command(
                            "BITOP",
                            random.oneOf("AND", "OR", "XOR", "NOT"),
                            key,
                            random.repeat(1, 3, random::key));
            case 6 ->
                    random.command(
                            random.oneOf("BITFIELD", "BITFIELD_RO"),
                            key,
                            random.repeat(0, 3, () -> List.of("GET", type(random), place(random))));
            case 7 -> random.command("BITFIELD_RO", key, operation(random));
            // One write cannot fail: if all do, Valkey grows the string and tells no WATCH.
            default ->
                    random.command(
                            "BITFIELD",
                            key,
                            write(random),
                            random.repeat(0, 5, () -> operation(random)));
        };
    }

    private static List<String> span(RandomArguments random) {
        List<String> whole =
                List.of(index(random), index(random), random.oneOf("BIT", "BIT", "BYTE"));
        return whole.subList(0, Math.min(random.below(6), 3));
    }

    private static String index(RandomArguments random) {
        return random.below(2) == 0 ? random.integer() : Integer.toString(random.below(600) - 300);
    }

    private static List<?> operation(RandomArguments random) {
        return switch (random.below(5)) {
            case 0 -> List.of("GET", type(random), place(random));
            case 1, 2 -> List.of("OVERFLOW", random.oneOf("WRAP", "SAT", "SAT", "FAIL"));
            default -> write(random);
        };
    }

    private static List<?> write(RandomArguments random) {
        String number =
                random.below(2) == 0
                        ? random.integer()
                        : Long.toString((random.below(255) - 127L) << random.below(57));
        return List.of(random.oneOf("SET", "INCRBY"), type(random), place(random), number);
    }

    private static String type(RandomArguments random) {
        int width =
                random.below(3) == 0 ? random.pick(List.of(1, 8, 63, 64)) : 1 + random.below(64);
        return random.oneOf("i", "u") + width;
    }

    private static String place(RandomArguments random) {
        return random.below(3) == 0 ? "#" + random.below(5) : offset(random);
    }

    private static String offset(RandomArguments random) {
        return random.below(40) == 0 ? "4294967296" : Integer.toString(random.below(200));
    }
}
