package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Reads the line, such as "#!lua flags=no-writes", with which a source may begin. */
public final class Shebang {
    private static final int MAX_LINE_BYTES = 4096;

    private Shebang() {}

    /** Returns where the Lua code starts. That includes the newline, so line numbers stay right. */
    static int codeStart(Bytes source) {
        return isPresent(source) ? lineEnd(source) : 0;
    }

    /** Returns a script's flags, or null if it has no shebang. */
    static @Nullable Set<ScriptFlag> flags(Bytes source) {
        if (!isPresent(source)) {
            return null;
        } else if (lineEnd(source) < 0) {
            throw CommandException.error("Invalid script shebang");
        }
        List<String> words = words(source, "Invalid engine in script shebang");
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (String option : words.subList(1, words.size())) {
            if (!option.startsWith("flags=")) {
                throw CommandException.error("Unknown lua shebang option: " + option);
            }
            String list = option.substring("flags=".length());
            for (String word : list.isEmpty() ? new String[0] : list.split(",", -1)) {
                ScriptFlag flag = ScriptFlag.named(word);
                if (flag == null) {
                    throw CommandException.error("Unexpected flag in script shebang: " + word);
                }
                flags.add(flag);
            }
        }
        if (!engine(words).equalsIgnoreCase("lua")) {
            throw CommandException.error("Could not find scripting engine '" + engine(words) + "'");
        }
        return flags;
    }

    public static String libraryName(Bytes source) {
        if (!isPresent(source)) {
            throw CommandException.error("Missing library metadata");
        } else if (lineEnd(source) < 0) {
            throw CommandException.error("Invalid library metadata");
        }
        List<String> words = words(source, "Invalid library metadata");
        String name = null;
        for (String option : words.subList(1, words.size())) {
            if (!option.regionMatches(true, 0, "name=", 0, "name=".length())) {
                throw CommandException.error("Invalid metadata value given: " + option);
            } else if (name != null) {
                throw CommandException.error(
                        "Invalid metadata value, name argument was given multiple times");
            }
            name = option.substring("name=".length());
        }
        if (name == null) {
            throw CommandException.error("Library name was not given");
        }
        checkName("Library", name);
        if (!engine(words).equalsIgnoreCase("lua")) {
            throw CommandException.error("Engine '" + engine(words) + "' not found");
        }
        return name;
    }

    static void checkName(String kind, String name) {
        boolean isValid = !name.isEmpty();
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            isValid &= c == '_' || (c < 0x80 && Character.isLetterOrDigit(c));
        }
        if (!isValid) {
            throw CommandException.error(
                    kind
                            + " names can only contain letters, numbers, or underscores(_) and must"
                            + " be at least one character long");
        }
    }

    private static boolean isPresent(Bytes source) {
        return source.length() >= 2 && source.at(0) == '#' && source.at(1) == '!';
    }

    private static int lineEnd(Bytes source) {
        for (int i = 0; i < Math.min(source.length(), MAX_LINE_BYTES); i++) {
            if (source.at(i) == '\n') {
                return i;
            }
        }
        return -1;
    }

    private static String engine(List<String> words) {
        return words.getFirst().substring("#!".length());
    }

    private static List<String> words(Bytes source, String ifMalformed) {
        try {
            List<String> words = new ArrayList<>();
            int from = source.offset();
            for (byte[] word : InlineSyntax.split(source.array(), from, from + lineEnd(source))) {
                words.add(new String(word, ISO_8859_1));
            }
            return words;
        } catch (ProtocolException e) {
            throw CommandException.error(ifMalformed);
        }
    }
}
