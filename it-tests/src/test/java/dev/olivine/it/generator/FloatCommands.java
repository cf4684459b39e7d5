package dev.olivine.it.generator;

/**
 * Olivine adds in decimal and Valkey in binary, so these commands keep to a key of their own and to
 * numbers that are exact in both.
 */
final class FloatCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String number =
                dice.below(5) == 0
                        ? dice.oneOf(
                                "", "x", " 1", "1 ", "2d", "1e", ".", "nan", "inf", "-Infinity")
                        : dice.oneOf(
                                "0", "-0", "1", "-3", "+2", "0.5", "-.25", "7.", "1.1250", "5e3",
                                "25E-2");
        return switch (dice.below(6)) {
            case 0 -> Step.of("SET", "float", number, dice.repeat(0, 1, dice::deadlineOption));
            case 1 -> Step.of("INCR", "float");
            default -> Step.of("INCRBYFLOAT", "float", number);
        };
    }
}
