package dev.olivine.it.generator;

import java.util.List;

final class ConnectionCommands implements Family {
    @Override
    public Step next(Dice dice) {
        // No NUL here: Valkey checks names and echoes errors only as far as the first one.
        String text = dice.oneOf("", "worker", "7", "two words", "a\nb", "\377", "long".repeat(40));
        return switch (dice.below(8)) {
            case 0 -> dice.command("PING", dice.repeat(0, 1, () -> text));
            case 1 -> dice.command("ECHO", text);
            case 2 -> dice.command("CLIENT", "SETNAME", text);
            case 3 -> dice.command("CLIENT", "GETNAME");
            case 4 -> dice.command("CLIENT", "SETINFO", dice.oneOf("LIB-NAME", "LIB-VER"), text);
            case 5 ->
                    dice.command(
                                    "HELLO",
                                    dice.oneOf("2", "3"),
                                    dice.repeat(0, 1, () -> List.of("SETNAME", text)))
                            .anyValue();
            case 6 -> dice.command("COMMAND", "GETKEYS", new StringCommands().next(dice).words());
            default ->
                    dice.command(
                            dice.oneOf("RESET", "AUTH", "NOSUCH"), dice.repeat(0, 2, () -> text));
        };
    }
}
