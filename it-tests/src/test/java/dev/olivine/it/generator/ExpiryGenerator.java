package dev.olivine.it.generator;

import java.util.List;

final class ExpiryGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = random.key();
        List<String> conditions = random.repeat(0, 2, () -> random.oneOf("NX", "XX", "GT", "LT"));
        return switch (random.below(7)) {
            case 0 -> random.command("EXPIRE", key, random.secondsFromNow(), conditions);
            case 1 -> random.command("PEXPIRE", key, random.secondsFromNow() * 1000, conditions);
            case 2 -> random.command("EXPIREAT", key, random.unixSeconds(), conditions);
            case 3 -> random.command("PEXPIREAT", key, random.unixSeconds() * 1000, conditions);
            case 4 -> random.command(random.oneOf("TTL", "EXPIRETIME"), key).timed(1000);
            case 5 -> random.command(random.oneOf("PTTL", "PEXPIRETIME"), key).timed(1);
            default -> random.command("PERSIST", key);
        };
    }
}
