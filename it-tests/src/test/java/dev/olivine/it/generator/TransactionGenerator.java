package dev.olivine.it.generator;

/** What falls between a MULTI and an EXEC comes from the other families. */
final class TransactionGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        return switch (random.below(10)) {
            case 0, 1 -> random.command("MULTI");
            case 2, 3 -> random.command("WATCH", random.repeat(1, 3, random::key));
            case 4 -> random.command(random.oneOf("UNWATCH", "DISCARD"));
            default -> random.command("EXEC");
        };
    }
}
