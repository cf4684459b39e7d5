package dev.olivine.server.config;

import java.util.List;
import java.util.Locale;

/**
 * A name with its value, from either syntax or from a flag.
 *
 * @param place the file and line, or the flag
 * @param name in lower case
 * @param fromVariable whether the value has a {@code ${...}}. An unset one gives no words.
 */
public record Directive(String place, String name, List<String> words, boolean fromVariable) {
    /** A regular expression for a name. What fails it is not echoed, since it may hold a value. */
    public static final String NAME = "[\\w.-]{1,64}";

    /** Takes directives in the order in which they were written. */
    public interface Sink {
        void accept(Directive directive) throws SettingsException;
    }

    public Directive {
        name = name.toLowerCase(Locale.ROOT);
        words = List.copyOf(words);
    }

    public Directive(String place, String name, List<String> words) {
        this(place, name, words, false);
    }

    /** Whether it is {@code ${?NAME}} with no such variable, which leaves a setting as it was. */
    public boolean isUnset() {
        return fromVariable && words.isEmpty();
    }

    /** The words with single spaces between, whether they came apart or in one pair of quotes. */
    public String text() {
        return spaced(String.join(" ", words));
    }

    public static String spaced(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    /** The text in lower case, with HOCON's other spellings of yes and no made into Redis's. */
    public String keyword() {
        String keyword = text().toLowerCase(Locale.ROOT);
        return switch (keyword) {
            case "true", "on" -> "yes";
            case "false", "off" -> "no";
            default -> keyword;
        };
    }

    public String onlyWord() throws SettingsException {
        if (words.isEmpty()) {
            throw error("'" + name + "' needs a value");
        }
        if (words.size() > 1) {
            throw error(
                    "'"
                            + name
                            + "' takes one value, not "
                            + words.size()
                            + "; quote a value with spaces, and give a comment a line of its own");
        }
        return words.getFirst();
    }

    public SettingsException error(String problem) {
        return new SettingsException(place, problem);
    }
}
