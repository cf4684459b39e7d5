package dev.olivine.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.value.SettingsException;

import java.util.List;

/**
 * An ACL user as declared in a file or by a flag. The name and the rules are binary strings: each
 * character stands for one byte (ISO-8859-1).
 *
 * @param place the file and line, or the flag, for error messages
 */
public record UserLine(String place, String name, List<String> rules) {
    public static UserLine of(Directive directive) throws SettingsException {
        // HOCON and the embedded API pass the whole line as a single word.
        List<String> words =
                directive.words().size() == 1
                        ? List.of(directive.text().split(" ", -1))
                        : directive.words();
        if (directive.text().isEmpty()) {
            throw directive.error(
                    directive.fromVariable()
                            ? "'user' comes from a variable that is empty or unset; set the"
                                    + " variable, or remove the line"
                            : "'user' needs a name");
        } else if (directive.text().indexOf('\uFFFD') >= 0) {
            throw directive.error("'user' must be UTF-8 text; an aclfile can hold any bytes");
        }
        List<String> bytes =
                words.stream().map(word -> new String(word.getBytes(UTF_8), ISO_8859_1)).toList();
        return new UserLine(directive.place(), bytes.getFirst(), bytes.subList(1, bytes.size()));
    }

    @Override
    public String toString() {
        return place; // The rules hold passwords.
    }
}
