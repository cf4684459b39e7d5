package dev.olivine.it.generator;

import java.util.List;

/** Blocking commands that find an element at once, or time out. No word is spoiled into a 0. */
final class BlockingGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        // Valkey notices a timeout only on its next tick, which makes each one slow.
        String timeout =
                random.below(4) == 0 ? "0.001" : random.oneOf("-1", "x", "", "1e100", "nan");
        List<String> keys = random.repeat(1, 3, random::key);
        List<String> count = random.repeat(0, 1, () -> List.of("COUNT", random.below(4)));
        return switch (random.below(7)) {
            case 0 -> Step.of(random.oneOf("BLPOP", "BRPOP"), keys, timeout);
            case 1 -> Step.of(random.oneOf("BZPOPMIN", "BZPOPMAX"), keys, timeout);
            case 2 ->
                    Step.of(
                            "BLMOVE",
                            random.key(),
                            random.key(),
                            end(random),
                            end(random),
                            timeout);
            case 3 -> Step.of("BRPOPLPUSH", random.key(), random.key(), timeout);
            case 4 -> Step.of("BLMPOP", timeout, keys.size(), keys, end(random), count);
            case 5 ->
                    Step.of(
                            "BZMPOP",
                            timeout,
                            keys.size(),
                            keys,
                            random.oneOf("MIN", "max"),
                            count);
            default ->
                    random.command(
                            random.oneOf("PUBLISH", "SPUBLISH"), random.key(), random.value());
        };
    }

    private static String end(RandomArguments random) {
        return random.oneOf("LEFT", "RIGHT", "left", "right", "up");
    }
}
