package dev.olivine.search.text;

import org.jspecify.annotations.Nullable;

import java.util.Locale;
import java.util.Set;

/**
 * Splits text into words as Redis does: at ASCII punctuation and space, unless a backslash escapes
 * it.
 */
public final class Tokenizer {
    public static final Set<String> DEFAULT_STOP_WORDS =
            Set.of(
                    "a", "is", "the", "an", "and", "are", "as", "at", "be", "but", "by", "for",
                    "if", "in", "into", "it", "no", "not", "of", "on", "or", "such", "that",
                    "their", "then", "there", "these", "they", "this", "to", "was", "will", "with");

    private final String text;
    private int start;
    private int end;

    public Tokenizer(String text) {
        this.text = text;
    }

    /** Returns whether a character is part of a word without being escaped. */
    public static boolean isWordCharacter(char c) {
        return c > 0x7F || c == '_' || Character.isLetterOrDigit(c);
    }

    public static String fold(String word) {
        return word.toLowerCase(Locale.ROOT);
    }

    /** Drops each backslash that stands before punctuation, a space or another backslash. */
    public static String unescape(String word) {
        if (word.indexOf('\\') < 0) {
            return word;
        }
        StringBuilder plain = new StringBuilder(word.length());
        int at = 0;
        while (at < word.length()) {
            at += isEscape(word, at) ? 1 : 0;
            plain.append(word.charAt(at++));
        }
        return plain.toString();
    }

    /** Returns the end of the word that starts at an index, which is that index if none does. */
    public static int endOfWord(String text, int from) {
        int at = from;
        while (at < text.length()) {
            if (isEscape(text, at)) {
                at += 2;
            } else if (isWordCharacter(text.charAt(at))) {
                at++;
            } else {
                break;
            }
        }
        return at;
    }

    /** Returns the next word in lower case, or null after the last. */
    public @Nullable String next() {
        for (start = end; start < text.length(); start++) {
            end = endOfWord(text, start);
            if (end > start) {
                return fold(unescape(text.substring(start, end)));
            }
        }
        return null;
    }

    /** Returns where the latest word starts in the text. */
    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    private static boolean isEscape(String text, int at) {
        return text.charAt(at) == '\\'
                && at + 1 < text.length()
                && (text.charAt(at + 1) == '_' || !isWordCharacter(text.charAt(at + 1)));
    }
}
