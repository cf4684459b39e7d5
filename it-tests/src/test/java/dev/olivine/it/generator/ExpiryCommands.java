package dev.olivine.it.generator;

import java.util.List;

final class ExpiryCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = dice.key();
        List<String> conditions = dice.repeat(0, 2, () -> dice.oneOf("NX", "XX", "GT", "LT"));
        return switch (dice.below(7)) {
            case 0 -> dice.command("EXPIRE", key, dice.secondsFromNow(), conditions);
            case 1 -> dice.command("PEXPIRE", key, dice.secondsFromNow() * 1000, conditions);
            case 2 -> dice.command("EXPIREAT", key, dice.unixSeconds(), conditions);
            case 3 -> dice.command("PEXPIREAT", key, dice.unixSeconds() * 1000, conditions);
            case 4 -> dice.command(dice.oneOf("TTL", "EXPIRETIME"), key).timed(1000);
            case 5 -> dice.command(dice.oneOf("PTTL", "PEXPIRETIME"), key).timed(1);
            default -> dice.command("PERSIST", key);
        };
    }
}
