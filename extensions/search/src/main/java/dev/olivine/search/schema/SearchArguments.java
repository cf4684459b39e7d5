package dev.olivine.search.schema;

import dev.olivine.protocol.Doubles;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.List;

/** Reads the kinds of argument that the FT commands share. */
public final class SearchArguments {
    private static final int MAX_WORD_BYTES = 64 * 1024;
    private static final int MAX_WORDS = 65_536;

    private SearchArguments() {}

    /** Returns an error for something that Redis has and Olivine has not. */
    public static CommandException unsupported(String feature) {
        return CommandException.error("Olivine's search does not support " + feature);
    }

    /**
     * Returns an error whose {@code %s} stands for a client's text. Like Redis's, it has no code.
     */
    public static CommandException refusal(String format, String text) {
        return new CommandException(format.replace("%s", Utf8.excerpt(text)));
    }

    public static CommandException unknownArgument(Arguments arguments) {
        return refusal("Unknown argument `%s`", nextWord(arguments));
    }

    /** Reads a name, a path or a term. */
    public static String nextWord(Arguments arguments) {
        Bytes word = arguments.nextBytes();
        if (word.length() > MAX_WORD_BYTES) {
            throw CommandException.error("a name or a term can have at most 64 KB");
        }
        return Utf8.text(word);
    }

    /** Reads a count, and then so many words. */
    public static List<String> nextWords(Arguments arguments, String option) {
        List<String> words = new ArrayList<>();
        for (int count = nextCount(arguments, option); count > 0; count--) {
            if (count > MAX_WORDS) {
                throw badArgument(option, "it can have at most " + MAX_WORDS + " words");
            }
            words.add(nextWord(arguments));
        }
        return words;
    }

    /** Reads the number of words that follow. */
    public static int nextCount(Arguments arguments, String option) {
        return nextInt(arguments, option, 0, arguments.remaining() - 1);
    }

    public static int nextInt(Arguments arguments, String option, int min, int max) {
        double value = nextNumber(arguments, option);
        if (value < min || value > max || value != (int) value) {
            throw badArgument(option, "Value is outside acceptable bounds");
        }
        return (int) value;
    }

    public static double nextNumber(Arguments arguments, String option) {
        if (!arguments.hasNext()) {
            throw badArgument(option, "Expected an argument, but none provided");
        }
        double value = number(arguments.nextBytes());
        if (Double.isNaN(value)) {
            throw badArgument(option, "Could not convert argument to expected type");
        }
        return value;
    }

    /** Returns NaN if the text is no number. */
    public static double number(Bytes text) {
        try {
            // Adding zero turns -0 into 0, which an index would otherwise keep apart.
            return Doubles.parse(text.array(), text.offset(), text.length()) + 0.0;
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    /** Reads the name of a constant, in any case. */
    public static <E extends Enum<E>> E nextConstant(
            Arguments arguments, String option, E[] constants) {
        for (E constant : constants) {
            if (arguments.accept(constant.name())) {
                return constant;
            }
        }
        throw badArgument(option, "Unknown argument");
    }

    public static TextLanguage nextLanguage(Arguments arguments) {
        String name = nextWord(arguments);
        TextLanguage language = TextLanguage.named(name);
        if (language == null) {
            throw unsupported("the language " + Utf8.excerpt(name));
        }
        return language;
    }

    public static CommandException badArgument(String option, String reason) {
        return new CommandException("Bad arguments for " + option + ": " + reason);
    }
}
