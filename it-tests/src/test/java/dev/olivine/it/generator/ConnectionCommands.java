package dev.olivine.it.generator;

import java.util.List;

final class ConnectionCommands implements Family {
    @Override
    public Step next(Dice dice) {
        return switch (dice.below(8)) {
            case 0 -> dice.command("PING", dice.repeat(0, 1, dice::value));
            case 1 -> dice.command("ECHO", dice.value());
            case 2 -> dice.command("CLIENT", "SETNAME", dice.value());
            case 3 -> dice.command("CLIENT", "GETNAME");
            case 4 ->
                    dice.command(
                            "CLIENT", "SETINFO", dice.oneOf("LIB-NAME", "LIB-VER"), dice.value());
            case 5 ->
                    dice.command(
                                    "HELLO",
                                    dice.oneOf("2", "3"),
                                    dice.repeat(0, 1, () -> List.of("SETNAME", dice.value())))
                            .anyValue();
            case 6 -> dice.command("COMMAND", "GETKEYS", new StringCommands().next(dice).words());
            default ->
                    dice.command(
                            dice.oneOf("RESET", "AUTH", "NOSUCH"), dice.repeat(0, 2, dice::value));
        };
    }
}
