package dev.olivine.it.generator;

import java.util.List;

final class ListGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = key(random);
        return switch (random.below(18)) {
            case 0, 1, 2 ->
                    random.command(
                            random.oneOf("LPUSH", "RPUSH", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX"),
                            key,
                            random.repeat(1, 6, () -> element(random)));
            // Enough for several pages.
            case 3 ->
                    random.command(
                            random.oneOf("LPUSH", "RPUSH"),
                            key,
                            random.repeat(100, 400, () -> element(random)));
            case 4, 5 ->
                    random.command(
                            random.oneOf("LPOP", "RPOP"),
                            key,
                            random.repeat(0, 1, () -> index(random)));
            case 6 ->
                    random.command(
                            "LINSERT",
                            key,
                            random.oneOf("BEFORE", "AFTER"),
                            element(random),
                            element(random));
            case 7 -> set(random, key);
            case 8 -> random.command("LREM", key, index(random), element(random));
            case 9 -> random.command("LTRIM", key, index(random), index(random));
            case 10 -> random.command("LLEN", key);
            case 11 -> random.command("LINDEX", key, index(random));
            case 12 -> random.command("LRANGE", key, index(random), index(random));
            case 13, 14 ->
                    random.command(
                            "LPOS",
                            key,
                            element(random),
                            random.repeat(0, 3, () -> search(random)));
            case 15 -> random.command("LMOVE", key, key(random), end(random), end(random));
            case 16 -> random.command("RPOPLPUSH", key, key(random));
            default -> popMany(random);
        };
    }

    /** Valkey cuts a packed list's index to 32 bits, and so replaces some other element. */
    private static Step set(RandomArguments random, String key) {
        Step step = random.command("LSET", key, index(random), element(random));
        return step.words().get(2).matches("-?\\d{10,}") ? set(random, key) : step;
    }

    private static Step popMany(RandomArguments random) {
        List<String> keys = random.repeat(1, 3, () -> key(random));
        return random.command(
                "LMPOP",
                keys.size(),
                keys,
                end(random),
                random.repeat(0, 2, () -> List.of("COUNT", index(random))));
    }

    /** The keys that all families share are seldom lists for long. */
    private static String key(RandomArguments random) {
        return random.below(3) == 0 ? random.key() : random.oneOf("list:1", "list:2");
    }

    private static String element(RandomArguments random) {
        return switch (random.below(200)) {
            case 0 -> "too long to pack ".repeat(600);
            case 1, 2, 3 -> "w".repeat(253 + random.below(4));
            default -> random.below(4) == 0 ? random.value() : random.oneOf("x", "y", "7", "");
        };
    }

    private static String index(RandomArguments random) {
        return random.below(4) == 0 ? Integer.toString(random.below(600) - 300) : random.integer();
    }

    private static List<String> search(RandomArguments random) {
        String option = random.oneOf("RANK", "COUNT", "MAXLEN");
        return List.of(
                option, random.below(2) == 0 ? index(random) : Integer.toString(random.below(4)));
    }

    private static String end(RandomArguments random) {
        return random.oneOf("LEFT", "RIGHT");
    }
}
