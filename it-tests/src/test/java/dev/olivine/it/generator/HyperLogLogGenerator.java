package dev.olivine.it.generator;

/** HyperLogLogs have keys of their own, for Valkey overlooks some damage that we refuse. */
public final class HyperLogLogGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        return switch (random.below(12)) {
            case 0 -> Step.of("PFADD", key(random), random.repeat(0, 1500, () -> element(random)));
            case 1, 2, 3, 4 ->
                    Step.of("PFADD", key(random), random.repeat(0, 4, () -> element(random)));
            case 5, 6 -> random.command("PFCOUNT", random.repeat(1, 2, () -> source(random)));
            case 7 -> Step.of("PFMERGE", key(random), random.repeat(0, 2, () -> source(random)));
            case 8 ->
                    random.below(10) == 0
                            ? Step.of("PFDEBUG", random.oneOf("TODENSE", "GETREG"), source(random))
                            : random.command(
                                    "PFDEBUG", random.oneOf("DECODE", "ENCODING"), key(random));
            case 9 ->
                    random.below(3) == 0
                            ? Step.of("DEL", key(random))
                            : Step.of("PEXPIREAT", key(random), random.unixSeconds() * 1000);
            default -> Step.of("GET", key(random));
        };
    }

    private static String key(RandomArguments random) {
        return "hll:" + random.below(3);
    }

    private static String source(RandomArguments random) {
        return random.below(6) == 0 ? random.key() : key(random);
    }

    private static String element(RandomArguments random) {
        return random.below(9) == 0
                ? random.value()
                : "\351".repeat(random.below(20)) + random.below(9999);
    }
}
