package dev.olivine.it.generator;

import java.util.List;

final class ConnectionGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        // No NUL here: Valkey checks names and echoes errors only as far as the first one.
        String text =
                random.oneOf("", "worker", "7", "two words", "a\nb", "\377", "long".repeat(40));
        return switch (random.below(8)) {
            case 0 -> random.command("PING", random.repeat(0, 1, () -> text));
            case 1 -> random.command("ECHO", text);
            case 2 -> random.command("CLIENT", "SETNAME", text);
            case 3 -> random.command("CLIENT", "GETNAME");
            case 4 ->
                    random.command("CLIENT", "SETINFO", random.oneOf("LIB-NAME", "LIB-VER"), text);
            case 5 ->
                    random.command(
                                    "HELLO",
                                    random.oneOf("2", "3"),
                                    random.repeat(0, 1, () -> List.of("SETNAME", text)))
                            .anyValue();
            case 6 ->
                    random.command(
                            "COMMAND", "GETKEYS", new StringGenerator().next(random).words());
            default ->
                    random.command(
                            random.oneOf("RESET", "AUTH", "NOSUCH"),
                            random.repeat(0, 2, () -> text));
        };
    }
}
