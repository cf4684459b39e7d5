package dev.olivine.search.schema;

import dev.olivine.search.text.Tokenizer;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Set;
import java.util.SortedSet;

/**
 * All that decides what an index holds. When it changes, the index is built again.
 *
 * @param customStopWords null for the default ones
 */
public record IndexDefinition(
        String name,
        DocumentRule rule,
        Set<IndexFlag> flags,
        @Nullable SortedSet<String> customStopWords,
        List<FieldDefinition> fields) {
    public static final int MAX_FIELDS = 1024;

    public boolean has(IndexFlag flag) {
        return flags.contains(flag);
    }

    public Set<String> stopWords() {
        return customStopWords == null ? Tokenizer.DEFAULT_STOP_WORDS : customStopWords;
    }

    /** Returns the field that queries know by a name, or null. */
    public @Nullable FieldDefinition field(String fieldName) {
        for (FieldDefinition field : fields) {
            if (field.name().equals(fieldName)) {
                return field;
            }
        }
        return null;
    }

    /**
     * Returns where a document has what a name stands for. A name that is not a field's is a path.
     */
    public String pathOf(String fieldName) {
        FieldDefinition field = field(fieldName);
        return field == null ? fieldName : field.path();
    }

    public IndexDefinition withFields(List<FieldDefinition> next) {
        return new IndexDefinition(name, rule, flags, customStopWords, List.copyOf(next));
    }
}
