package dev.olivine.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.server.config.value.SettingsException;

import java.util.List;
import java.util.Locale;

/**
 * One setting's name and value, from a redis.conf line, a HOCON field or a command-line flag.
 *
 * @param place the file and line, or the flag, for error messages
 * @param name the name, in lower case
 * @param fromVariable whether the value contains a {@code ${...}} substitution. If its variable is
 *     unset, {@code words} is empty.
 */
public record Directive(String place, String name, List<String> words, boolean fromVariable) {
    /**
     * The regular expression for a setting's name. Text that does not match is never repeated in an
     * error, because it may contain a password.
     */
    public static final String NAME = "[\\w.-]{1,64}";

    /** Takes directives in the order in which they were written. */
    public interface DirectiveSink {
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

    /**
     * Returns the words joined by single spaces, whether or not they were written in one quoted
     * string.
     */
    public String text() {
        return normalizeSpaces(String.join(" ", words));
    }

    public static String normalizeSpaces(String text) {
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

    /** Splits text into words by the rules of redis.conf, which allow quotes. */
    public static List<String> split(String text, String place) throws SettingsException {
        byte[] bytes = text.getBytes(UTF_8);
        try {
            return InlineSyntax.split(bytes, 0, bytes.length).stream()
                    .map(word -> new String(word, UTF_8))
                    .toList();
        } catch (ProtocolException _) {
            throw new SettingsException(place, "a quote is not closed");
        }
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
