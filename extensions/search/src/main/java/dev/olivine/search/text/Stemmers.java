package dev.olivine.search.text;

import org.jspecify.annotations.Nullable;
import org.tartarus.snowball.SnowballStemmer;

import java.util.EnumMap;
import java.util.Map;

/** Stems words in any language, for one thread at a time. */
public final class Stemmers {
    /** What a stem begins with in an index, so that an exact search does not find it. */
    public static final String STEM_MARK = "+";

    /** As in Redis, shorter words are not stemmed when they are indexed. */
    private static final int MIN_INDEXED_LENGTH = 4;

    private final Map<TextLanguage, SnowballStemmer> stemmers = new EnumMap<>(TextLanguage.class);

    public String stem(String word, TextLanguage language) {
        SnowballStemmer stemmer = stemmers.computeIfAbsent(language, TextLanguage::newStemmer);
        stemmer.setCurrent(word);
        stemmer.stem();
        return stemmer.getCurrent();
    }

    /** Returns the marked stem under which a word is indexed too, or null if there is none. */
    public @Nullable String indexedStem(String word, TextLanguage language) {
        if (word.length() < MIN_INDEXED_LENGTH) {
            return null;
        }
        String stem = stem(word, language);
        return stem.equals(word) ? null : STEM_MARK + stem;
    }
}
