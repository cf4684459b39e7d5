package dev.olivine.server.keys;

import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;

import java.util.Locale;
import java.util.Set;

/** The argument of a TYPE option. */
final class TypeName {
    static final String STRING = "string";

    private static final Set<String> ALL = Set.of(STRING, "list", "set", "zset", "hash", "stream");

    private TypeName() {}

    static String parse(Call call) {
        String text = call.nextText();
        String type = text.toLowerCase(Locale.ROOT);
        if (!ALL.contains(type)) {
            throw CommandException.error("unknown type name '" + text + "'");
        }
        return type;
    }
}
