package dev.olivine.server.config;

import dev.olivine.server.config.value.SettingsException;

import java.util.List;
import java.util.Locale;

/**
 * One {@code rename-command} line. Both names are in lower case.
 *
 * @param place the file and line, or the flag, for error messages
 * @param to the new name, or empty to disable the command. It may serve as a password, so no error
 *     repeats it.
 */
public record CommandRename(String place, String from, String to) {
    public static final String DIRECTIVE = "rename-command";

    /** The most lines, which the table of commands has room for. */
    public static final int MAX_COUNT = 512;

    public static CommandRename of(Directive directive) throws SettingsException {
        // HOCON, or a flag, may give both names as a single value.
        List<String> words =
                directive.words().size() == 1
                        ? Directive.split(directive.words().getFirst(), directive.place())
                        : directive.words();
        if (words.size() != 2) {
            throw directive.error(
                    "'rename-command' takes a command and its new name, or \"\" to disable it");
        } else if (!words.getLast().matches("[ -~]*")) {
            throw directive.error("the new name of a command must be printable ASCII");
        }
        return new CommandRename(
                directive.place(),
                words.getFirst().toLowerCase(Locale.ROOT),
                words.getLast().toLowerCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return place;
    }
}
