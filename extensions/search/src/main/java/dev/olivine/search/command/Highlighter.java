package dev.olivine.search.command;

import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.nextWords;

import dev.olivine.search.match.QueryRun;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.IndexFlag;
import dev.olivine.search.text.Stemmers;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The options HIGHLIGHT and SUMMARIZE, which mark a query's words in a text and cut it down to
 * them.
 */
final class Highlighter {
    private static final int WORD_BYTES = 48;

    /** Where a word is in the text, and whether the query looked for it. */
    private record TextWord(int start, int end, boolean isSought) {}

    /** The words from one index up to another, and how many of them were looked for. */
    private record TextFragment(int from, int to, long sought) {}

    private final Stemmers stemmers = new Stemmers();

    // Each is null without its option, and empty for every field.
    private @Nullable List<String> highlighted;
    private @Nullable List<String> summarized;

    private String openTag = "<b>";
    private String closeTag = "</b>";
    private String separator = "... ";
    private int fragmentCount = 3;
    private int fragmentWords = 20;

    /** Reads the next option if it is one of the two. */
    boolean accept(Arguments arguments) {
        if (arguments.accept("HIGHLIGHT")) {
            highlighted = nextFields(arguments);
            if (arguments.accept("TAGS")) {
                openTag = nextWord(arguments);
                closeTag = nextWord(arguments);
            }
            return true;
        } else if (!arguments.accept("SUMMARIZE")) {
            return false;
        }
        summarized = nextFields(arguments);
        while (true) {
            if (arguments.accept("FRAGS")) {
                fragmentCount = nextInt(arguments, "FRAGS", 1, Short.MAX_VALUE);
            } else if (arguments.accept("LEN")) {
                fragmentWords = nextInt(arguments, "LEN", 1, Short.MAX_VALUE);
            } else if (arguments.accept("SEPARATOR")) {
                separator = nextWord(arguments);
            } else {
                return true;
            }
        }
    }

    boolean isWanted() {
        return highlighted != null || summarized != null;
    }

    void check(IndexDefinition index) {
        if (isWanted() && (index.has(IndexFlag.NOHL) || index.has(IndexFlag.NOOFFSETS))) {
            throw new CommandException(
                    "Cannot use highlight/summarize because NOOFSETS was specified at index level");
        }
    }

    /** Returns a TEXT field's value as the options want it. */
    Bytes apply(Bytes value, FieldDefinition field, QueryRun run) {
        boolean marks = covers(highlighted, field);
        boolean cuts = covers(summarized, field);
        if (!marks && !cuts) {
            return value;
        }
        String text = Utf8.text(value);
        List<TextWord> words = wordsOf(text, field, run);
        if (words.isEmpty()) {
            return value;
        }
        StringBuilder result = new StringBuilder();
        if (cuts) {
            for (TextFragment fragment : bestFragments(words)) {
                append(result, text, words.subList(fragment.from(), fragment.to()), marks);
                result.append(
                        fragment.sought() > 0 || fragment.to() < words.size() ? separator : "");
            }
        } else {
            result.append(text, 0, words.getFirst().start());
            append(result, text, words, marks);
            result.append(text, words.getLast().end(), text.length());
        }
        return Utf8.bytes(result.toString());
    }

    private static List<String> nextFields(Arguments arguments) {
        return arguments.accept("FIELDS") ? nextWords(arguments, "FIELDS") : List.of();
    }

    private static boolean covers(@Nullable List<String> names, FieldDefinition field) {
        return names != null && (names.isEmpty() || names.contains(field.name()));
    }

    private List<TextWord> wordsOf(String text, FieldDefinition field, QueryRun run) {
        List<TextWord> words = new ArrayList<>();
        Tokenizer tokenizer = new Tokenizer(text);
        for (String word = tokenizer.next(); word != null; word = tokenizer.next()) {
            String stem = stemmers.indexedStem(word, run.language());
            boolean isSought =
                    run.hasSought(word, field) || (stem != null && run.hasSought(stem, field));
            run.budget().step(1);
            run.budget()
                    .spend(
                            WORD_BYTES
                                    + (isSought
                                            ? 4L
                                                    * (openTag.length()
                                                            + closeTag.length()
                                                            + separator.length())
                                            : 0));
            words.add(new TextWord(tokenizer.start(), tokenizer.end(), isSought));
        }
        return words;
    }

    /**
     * Returns the fragments that have the most sought words, in the text's order, or else its
     * start.
     */
    private List<TextFragment> bestFragments(List<TextWord> words) {
        List<TextFragment> fragments = new ArrayList<>();
        int end = 0;
        for (int i = 0; i < words.size(); i++) {
            if (i >= end && words.get(i).isSought()) {
                int from = Math.max(i - (fragmentWords - 1) / 2, end);
                end = Math.min(from + fragmentWords, words.size());
                fragments.add(
                        new TextFragment(
                                from,
                                end,
                                words.subList(from, end).stream()
                                        .filter(TextWord::isSought)
                                        .count()));
            }
        }
        if (fragments.isEmpty()) {
            return List.of(
                    new TextFragment(0, Math.min(fragmentWords * fragmentCount, words.size()), 0));
        }
        return fragments.stream()
                .sorted(Comparator.comparingLong(TextFragment::sought).reversed())
                .limit(fragmentCount)
                .sorted(Comparator.comparingInt(TextFragment::from))
                .toList();
    }

    private void append(StringBuilder result, String text, List<TextWord> words, boolean marks) {
        int at = words.getFirst().start();
        for (TextWord word : words) {
            boolean isMarked = marks && word.isSought();
            result.append(text, at, word.start()).append(isMarked ? openTag : "");
            result.append(text, word.start(), word.end()).append(isMarked ? closeTag : "");
            at = word.end();
        }
    }
}
