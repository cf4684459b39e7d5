package dev.olivine.it.generator;

import java.util.List;

final class ListCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = key(dice);
        return switch (dice.below(18)) {
            case 0, 1, 2 ->
                    dice.command(
                            dice.oneOf("LPUSH", "RPUSH", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX"),
                            key,
                            dice.repeat(1, 6, () -> element(dice)));
            // Enough for several pages.
            case 3 ->
                    dice.command(
                            dice.oneOf("LPUSH", "RPUSH"),
                            key,
                            dice.repeat(100, 400, () -> element(dice)));
            case 4, 5 ->
                    dice.command(
                            dice.oneOf("LPOP", "RPOP"), key, dice.repeat(0, 1, () -> index(dice)));
            case 6 ->
                    dice.command(
                            "LINSERT",
                            key,
                            dice.oneOf("BEFORE", "AFTER"),
                            element(dice),
                            element(dice));
            case 7 -> set(dice, key);
            case 8 -> dice.command("LREM", key, index(dice), element(dice));
            case 9 -> dice.command("LTRIM", key, index(dice), index(dice));
            case 10 -> dice.command("LLEN", key);
            case 11 -> dice.command("LINDEX", key, index(dice));
            case 12 -> dice.command("LRANGE", key, index(dice), index(dice));
            case 13, 14 ->
                    dice.command("LPOS", key, element(dice), dice.repeat(0, 3, () -> search(dice)));
            case 15 -> dice.command("LMOVE", key, key(dice), end(dice), end(dice));
            case 16 -> dice.command("RPOPLPUSH", key, key(dice));
            default -> popMany(dice);
        };
    }

    /** Valkey cuts a packed list's index to 32 bits, and so replaces some other element. */
    private static Step set(Dice dice, String key) {
        Step step = dice.command("LSET", key, index(dice), element(dice));
        return step.words().get(2).matches("-?\\d{10,}") ? set(dice, key) : step;
    }

    private static Step popMany(Dice dice) {
        List<String> keys = dice.repeat(1, 3, () -> key(dice));
        return dice.command(
                "LMPOP",
                keys.size(),
                keys,
                end(dice),
                dice.repeat(0, 2, () -> List.of("COUNT", index(dice))));
    }

    /** The keys that all families share are seldom lists for long. */
    private static String key(Dice dice) {
        return dice.below(3) == 0 ? dice.key() : dice.oneOf("list:1", "list:2");
    }

    private static String element(Dice dice) {
        return switch (dice.below(200)) {
            case 0 -> "too long to pack ".repeat(600);
            case 1, 2, 3 -> "w".repeat(253 + dice.below(4));
            default -> dice.below(4) == 0 ? dice.value() : dice.oneOf("x", "y", "7", "");
        };
    }

    private static String index(Dice dice) {
        return dice.below(4) == 0 ? Integer.toString(dice.below(600) - 300) : dice.integer();
    }

    private static List<String> search(Dice dice) {
        String option = dice.oneOf("RANK", "COUNT", "MAXLEN");
        return List.of(option, dice.below(2) == 0 ? index(dice) : Integer.toString(dice.below(4)));
    }

    private static String end(Dice dice) {
        return dice.oneOf("LEFT", "RIGHT");
    }
}
