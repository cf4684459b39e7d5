package dev.olivine.it.generator;

import java.util.List;

/** Blocking commands that find an element at once, or time out. No word is spoiled into a 0. */
final class BlockingCommands implements Family {
    @Override
    public Step next(Dice dice) {
        // Valkey notices a timeout only on its next tick, which makes each one slow.
        String timeout = dice.below(4) == 0 ? "0.001" : dice.oneOf("-1", "x", "", "1e100", "nan");
        List<String> keys = dice.repeat(1, 3, dice::key);
        List<String> count = dice.repeat(0, 1, () -> List.of("COUNT", dice.below(4)));
        return switch (dice.below(7)) {
            case 0 -> Step.of(dice.oneOf("BLPOP", "BRPOP"), keys, timeout);
            case 1 -> Step.of(dice.oneOf("BZPOPMIN", "BZPOPMAX"), keys, timeout);
            case 2 -> Step.of("BLMOVE", dice.key(), dice.key(), end(dice), end(dice), timeout);
            case 3 -> Step.of("BRPOPLPUSH", dice.key(), dice.key(), timeout);
            case 4 -> Step.of("BLMPOP", timeout, keys.size(), keys, end(dice), count);
            case 5 ->
                    Step.of("BZMPOP", timeout, keys.size(), keys, dice.oneOf("MIN", "max"), count);
            default -> dice.command(dice.oneOf("PUBLISH", "SPUBLISH"), dice.key(), dice.value());
        };
    }

    private static String end(Dice dice) {
        return dice.oneOf("LEFT", "RIGHT", "left", "right", "up");
    }
}
