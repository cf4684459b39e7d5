package dev.olivine.it.generator;

/** HyperLogLogs have keys of their own, for Valkey overlooks some damage that we refuse. */
public final class HyperLogLogCommands implements Family {
    @Override
    public Step next(Dice dice) {
        return switch (dice.below(12)) {
            case 0 -> Step.of("PFADD", key(dice), dice.repeat(0, 1500, () -> element(dice)));
            case 1, 2, 3, 4 -> Step.of("PFADD", key(dice), dice.repeat(0, 4, () -> element(dice)));
            case 5, 6 -> dice.command("PFCOUNT", dice.repeat(1, 2, () -> source(dice)));
            case 7 -> Step.of("PFMERGE", key(dice), dice.repeat(0, 2, () -> source(dice)));
            case 8 ->
                    dice.below(10) == 0
                            ? Step.of("PFDEBUG", dice.oneOf("TODENSE", "GETREG"), source(dice))
                            : dice.command("PFDEBUG", dice.oneOf("DECODE", "ENCODING"), key(dice));
            case 9 ->
                    dice.below(3) == 0
                            ? Step.of("DEL", key(dice))
                            : Step.of("PEXPIREAT", key(dice), dice.unixSeconds() * 1000);
            default -> Step.of("GET", key(dice));
        };
    }

    private static String key(Dice dice) {
        return "hll:" + dice.below(3);
    }

    private static String source(Dice dice) {
        return dice.below(6) == 0 ? dice.key() : key(dice);
    }

    private static String element(Dice dice) {
        return dice.below(9) == 0 ? dice.value() : "\351".repeat(dice.below(20)) + dice.below(9999);
    }
}
