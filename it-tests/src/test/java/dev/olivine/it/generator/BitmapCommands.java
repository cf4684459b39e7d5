package dev.olivine.it.generator;

import java.util.List;

final class BitmapCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = dice.key();
        return switch (dice.below(10)) {
            case 0, 1 -> dice.command("SETBIT", key, offset(dice), dice.below(2));
            case 2 -> dice.command("GETBIT", key, offset(dice));
            case 3 -> dice.command("BITCOUNT", key, span(dice));
            case 4 -> dice.command("BITPOS", key, dice.below(2), span(dice));
            case 5 ->
                    dice.command(
                            "BITOP",
                            dice.oneOf("AND", "OR", "XOR", "NOT"),
                            key,
                            dice.repeat(1, 3, dice::key));
            case 6 ->
                    dice.command(
                            dice.oneOf("BITFIELD", "BITFIELD_RO"),
                            key,
                            dice.repeat(0, 3, () -> List.of("GET", type(dice), place(dice))));
            case 7 -> dice.command("BITFIELD_RO", key, operation(dice));
            // One write cannot fail: if all do, Valkey grows the string and tells no WATCH.
            default ->
                    dice.command(
                            "BITFIELD", key, write(dice), dice.repeat(0, 5, () -> operation(dice)));
        };
    }

    private static List<String> span(Dice dice) {
        List<String> whole = List.of(index(dice), index(dice), dice.oneOf("BIT", "BIT", "BYTE"));
        return whole.subList(0, Math.min(dice.below(6), 3));
    }

    private static String index(Dice dice) {
        return dice.below(2) == 0 ? dice.integer() : Integer.toString(dice.below(600) - 300);
    }

    private static List<?> operation(Dice dice) {
        return switch (dice.below(5)) {
            case 0 -> List.of("GET", type(dice), place(dice));
            case 1, 2 -> List.of("OVERFLOW", dice.oneOf("WRAP", "SAT", "SAT", "FAIL"));
            default -> write(dice);
        };
    }

    private static List<?> write(Dice dice) {
        String number =
                dice.below(2) == 0
                        ? dice.integer()
                        : Long.toString((dice.below(255) - 127L) << dice.below(57));
        return List.of(dice.oneOf("SET", "INCRBY"), type(dice), place(dice), number);
    }

    private static String type(Dice dice) {
        int width = dice.below(3) == 0 ? dice.pick(List.of(1, 8, 63, 64)) : 1 + dice.below(64);
        return dice.oneOf("i", "u") + width;
    }

    private static String place(Dice dice) {
        return dice.below(3) == 0 ? "#" + dice.below(5) : offset(dice);
    }

    private static String offset(Dice dice) {
        return dice.below(40) == 0 ? "4294967296" : Integer.toString(dice.below(200));
    }
}
