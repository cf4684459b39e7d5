package dev.olivine.it.generator;

import java.util.List;

final class KeyspaceCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = dice.key();
        return switch (dice.below(12)) {
            case 0, 1 ->
                    dice.command(
                            dice.oneOf("DEL", "UNLINK", "EXISTS", "TOUCH"),
                            dice.repeat(1, 3, dice::key));
            case 2 -> dice.command("TYPE", key);
            case 3 -> dice.command(dice.oneOf("RENAME", "RENAMENX"), key, dice.key());
            case 4 ->
                    dice.command(
                            "COPY", key, dice.key(), dice.repeat(0, 2, () -> copyOption(dice)));
            case 5 -> dice.command("MOVE", key, dice.database());
            case 6, 7 -> dice.command("KEYS", pattern(dice)).inAnyOrder();
            case 8 -> dice.command("SCAN", 0, dice.repeat(0, 2, () -> scanOption(dice))).anyValue();
            case 9 ->
                    dice.below(2) == 0
                            ? dice.command("DBSIZE")
                            : dice.command("RANDOMKEY").anyValue();
            case 10 -> dice.command("SELECT", dice.database());
            default ->
                    dice.below(4) == 0
                            ? dice.command(
                                    dice.oneOf("FLUSHDB", "FLUSHALL"),
                                    dice.repeat(0, 1, () -> dice.oneOf("SYNC", "ASYNC")))
                            : dice.command("SWAPDB", dice.database(), dice.database());
        };
    }

    private static Object copyOption(Dice dice) {
        return dice.below(2) == 0 ? "REPLACE" : List.of("DB", dice.database());
    }

    private static List<String> scanOption(Dice dice) {
        return switch (dice.below(3)) {
            case 0 -> List.of("MATCH", pattern(dice));
            case 1 -> List.of("COUNT", dice.integer());
            default -> List.of("TYPE", dice.oneOf("string", "LIST"));
        };
    }

    private static String pattern(Dice dice) {
        return String.join(
                "",
                dice.repeat(
                        0,
                        4,
                        () ->
                                dice.oneOf(
                                        "*", "*", "?", "a", "b", "[", "]", "[^", "-", "\\",
                                        "[a-b]")));
    }
}
