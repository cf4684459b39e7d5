package dev.olivine.search.index;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.text.Stemmers;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Tokenizer;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts a document's words and tags into an index. */
final class TermWriter {
    /** What Redis leaves between the positions of two values of one JSON field. */
    private static final int POSITION_GAP = 100;

    private final Set<String> stopWords;
    private final Stemmers stemmers = new Stemmers();

    TermWriter(Set<String> stopWords) {
        this.stopWords = stopWords;
    }

    /** Adds the terms of a document that the contents have just been given, and sets its length. */
    void write(
            IndexContents contents,
            int id,
            List<FieldDefinition> fields,
            List<FieldValues> values,
            TextLanguage language) {
        Map<String, Double> frequencies = new HashMap<>();
        int position = 0;
        for (FieldDefinition field : fields) {
            FieldValues held = values.get(field.number());
            TermIndex terms = contents.terms[field.number()];
            if (held.isMissing() && field.has(FieldFlag.INDEXMISSING)) {
                contents.missing[field.number()].addTag(IndexContents.MISSING_TERM, id);
            }
            for (String text : field.has(FieldFlag.NOINDEX) ? List.<String>of() : held.texts()) {
                if (field.type() == FieldType.TAG) {
                    writeTags(terms, id, field, text);
                    continue;
                }
                for (String word : words(field, text)) {
                    terms.addWord(word, id, position);
                    String stem =
                            field.has(FieldFlag.NOSTEM)
                                    ? null
                                    : stemmers.indexedStem(word, language);
                    if (stem != null) {
                        terms.addWord(stem, id, position);
                    }
                    frequencies.merge(word, field.weight(), Double::sum);
                    position++;
                }
                position += held.texts().size() > 1 ? POSITION_GAP : 1; // No phrase spans two.
            }
        }
        IndexedDocument document = contents.documents[id];
        for (double frequency : frequencies.values()) {
            document.length += (float) frequency;
            document.maxFrequency = Math.max(document.maxFrequency, (float) frequency);
        }
    }

    private Iterable<String> words(FieldDefinition field, String text) {
        if (text.isEmpty()) {
            return field.has(FieldFlag.INDEXEMPTY) ? List.of(text) : List.of();
        }
        List<String> words = new ArrayList<>();
        Tokenizer tokenizer = new Tokenizer(text);
        for (String word = tokenizer.next(); word != null; word = tokenizer.next()) {
            if (!stopWords.contains(word)) {
                words.add(word);
            }
        }
        return words;
    }

    private static void writeTags(TermIndex terms, int id, FieldDefinition field, String text) {
        boolean splits = field.separator() != FieldDefinition.NO_SEPARATOR;
        int start = 0;
        while (start <= text.length()) {
            int separator = splits ? text.indexOf(field.separator(), start) : -1;
            int end = separator < 0 ? text.length() : separator;
            String tag = splits ? text.substring(start, end).trim() : text;
            if (!tag.isEmpty() || field.has(FieldFlag.INDEXEMPTY)) {
                terms.addTag(field.normalizeTag(tag), id);
            }
            start = end + 1;
        }
    }
}
