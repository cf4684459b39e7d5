package dev.olivine.it.generator;

/** What falls between a MULTI and an EXEC comes from the other families. */
final class TransactionCommands implements Family {
    @Override
    public Step next(Dice dice) {
        return switch (dice.below(10)) {
            case 0, 1 -> dice.command("MULTI");
            case 2, 3 -> dice.command("WATCH", dice.repeat(1, 3, dice::key));
            case 4 -> dice.command(dice.oneOf("UNWATCH", "DISCARD"));
            default -> dice.command("EXEC");
        };
    }
}
