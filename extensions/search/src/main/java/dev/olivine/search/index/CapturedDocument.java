package dev.olivine.search.index;

import dev.olivine.search.schema.DocumentRule;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.keyspace.Keyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * What an index needs of a key, copied under its shard's lock so that the rest needs none.
 *
 * @param values by field, as {@link SourceDocument#values} gives them
 */
record CapturedDocument(
        List<List<Object>> values,
        List<Object> language,
        List<Object> score,
        List<Object> payload,
        long deadline) {
    static CapturedDocument of(SourceDocument source, IndexDefinition index) {
        List<List<Object>> values = new ArrayList<>(index.fields().size());
        index.fields().forEach(field -> values.add(source.values(field.path())));
        DocumentRule rule = index.rule();
        return new CapturedDocument(
                values,
                optional(source, rule.languageField()),
                optional(source, rule.scoreField()),
                optional(source, rule.payloadField()),
                source.deadline());
    }

    /** Returns a hash of values, by which a change is told from a write that left them alone. */
    static long fingerprint(Object value, Keyspace keyspace) {
        return switch (value) {
            case Bytes bytes -> keyspace.hash(bytes.array(), bytes.offset(), bytes.length());
            case List<?> list -> {
                long hash = list.size();
                for (Object element : list) {
                    hash = mix(hash + fingerprint(element, keyspace));
                }
                yield hash;
            }
            case Number number -> mix(Double.doubleToLongBits(number.doubleValue()));
            default -> value.hashCode();
        };
    }

    long fingerprint(Keyspace keyspace) {
        return fingerprint(List.of(values, language, score, payload), keyspace);
    }

    /** The constant keeps zero from hashing to zero. */
    private static long mix(long value) {
        return KeyHasher.mix(value + 0x9E37_79B9_7F4A_7C15L);
    }

    private static List<Object> optional(SourceDocument source, @Nullable String path) {
        return path == null ? List.of() : source.values(path);
    }
}
