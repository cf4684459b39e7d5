package dev.olivine.it.generator;

import java.util.List;

final class KeyspaceGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = random.key();
        return switch (random.below(12)) {
            case 0, 1 ->
                    random.command(
                            random.oneOf("DEL", "UNLINK", "EXISTS", "TOUCH"),
                            random.repeat(1, 3, random::key));
            case 2 -> random.command("TYPE", key);
            case 3 -> random.command(random.oneOf("RENAME", "RENAMENX"), key, random.key());
            case 4 ->
                    random.command(
                            "COPY",
                            key,
                            random.key(),
                            random.repeat(0, 2, () -> copyOption(random)));
            case 5 -> random.command("MOVE", key, random.database());
            case 6, 7 -> random.command("KEYS", pattern(random)).inAnyOrder();
            case 8 ->
                    random.command("SCAN", 0, random.repeat(0, 2, () -> scanOption(random)))
                            .anyValue();
            case 9 ->
                    random.below(2) == 0
                            ? random.command("DBSIZE")
                            : random.command("RANDOMKEY").anyValue();
            case 10 -> random.command("SELECT", random.database());
            default ->
                    random.below(4) == 0
                            ? random.command(
                                    random.oneOf("FLUSHDB", "FLUSHALL"),
                                    random.repeat(0, 1, () -> random.oneOf("SYNC", "ASYNC")))
                            : random.command("SWAPDB", random.database(), random.database());
        };
    }

    private static Object copyOption(RandomArguments random) {
        return random.below(2) == 0 ? "REPLACE" : List.of("DB", random.database());
    }

    private static List<String> scanOption(RandomArguments random) {
        return switch (random.below(3)) {
            case 0 -> List.of("MATCH", pattern(random));
            case 1 -> List.of("COUNT", random.integer());
            default -> List.of("TYPE", random.oneOf("string", "LIST"));
        };
    }

    private static String pattern(RandomArguments random) {
        return String.join(
                "",
                random.repeat(
                        0,
                        4,
                        () ->
                                random.oneOf(
                                        "*", "*", "?", "a", "b", "[", "]", "[^", "-", "\\",
                                        "[a-b]")));
    }
}
