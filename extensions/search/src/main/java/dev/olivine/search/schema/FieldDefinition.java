package dev.olivine.search.schema;

import dev.olivine.search.text.Tokenizer;
import dev.olivine.search.vector.VectorSpec;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.Set;

/**
 * One field of an index.
 *
 * @param number its place in the schema, from 0
 * @param name what queries call it
 * @param path a hash's field, or a JSON path
 * @param separator what splits a TAG's value, or {@link #NO_SEPARATOR}
 * @param vector null unless it is a VECTOR
 */
public record FieldDefinition(
        int number,
        String name,
        String path,
        FieldType type,
        Set<FieldFlag> flags,
        double weight,
        char separator,
        @Nullable VectorSpec vector) {
    public static final char NO_SEPARATOR = 0;

    public boolean has(FieldFlag flag) {
        return flags.contains(flag);
    }

    public VectorSpec vectorSpec() {
        return Objects.requireNonNull(vector);
    }

    /** Returns a tag as the index holds it. */
    public String normalizeTag(String tag) {
        return has(FieldFlag.CASESENSITIVE) ? tag : Tokenizer.fold(tag);
    }

    /** Returns a text or a tag in the form by which it is sorted. */
    public String sortKey(String value) {
        return has(FieldFlag.UNF) || has(FieldFlag.CASESENSITIVE) ? value : Tokenizer.fold(value);
    }
}
