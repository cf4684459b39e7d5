package dev.olivine.it.generator;

/**
 * Olivine adds in decimal and Valkey in binary, so these commands keep to a key of their own and to
 * numbers that are exact in both.
 */
final class FloatGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String number =
                random.below(5) == 0
                        ? random.oneOf(
                                "", "x", " 1", "1 ", "2d", "1e", ".", "nan", "inf", "-Infinity")
                        : random.oneOf(
                                "0", "-0", "1", "-3", "+2", "0.5", "-.25", "7.", "1.1250", "5e3",
                                "25E-2");
        return switch (random.below(6)) {
            case 0 -> Step.of("SET", "float", number, random.repeat(0, 1, random::deadlineOption));
            case 1 -> Step.of("INCR", "float");
            default -> Step.of("INCRBYFLOAT", "float", number);
        };
    }
}
