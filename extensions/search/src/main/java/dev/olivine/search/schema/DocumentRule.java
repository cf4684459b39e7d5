package dev.olivine.search.schema;

import dev.olivine.search.text.TextLanguage;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Which keys an index holds, and where it finds what it must know of each.
 *
 * @param prefixes at least one, which may be empty
 * @param filter an expression that a document must satisfy
 */
public record DocumentRule(
        KeyType keyType,
        List<Bytes> prefixes,
        @Nullable String filter,
        TextLanguage language,
        @Nullable String languageField,
        double score,
        @Nullable String scoreField,
        @Nullable String payloadField) {
    /** The types of key that can be indexed. */
    public enum KeyType {
        HASH,
        JSON
    }

    public boolean covers(Bytes key) {
        for (int i = 0; i < prefixes.size(); i++) {
            Bytes prefix = prefixes.get(i);
            if (prefix.length() <= key.length()
                    && prefix.matches(key.array(), key.offset(), prefix.length())) {
                return true;
            }
        }
        return false;
    }
}
