package dev.olivine.search.source;

import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.MemberCursor;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** A hash, without its fields that have expired. */
final class HashSource implements SourceDocument {
    /** These are views of the stored hash. */
    private final Map<Bytes, Bytes> fields = new LinkedHashMap<>();

    private final LongConsumer spend;
    private long deadline;

    private HashSource(long deadline, LongConsumer spend) {
        this.spend = spend;
        this.deadline = deadline;
    }

    /** Returns null if every field has expired. */
    static @Nullable HashSource of(
            HashValue hash, long keyDeadline, long nowMillis, LongConsumer spend) {
        HashSource source = new HashSource(keyDeadline, spend);
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            long deadline =
                    field.deadline() == Entry.NO_DEADLINE ? Long.MAX_VALUE : field.deadline();
            if (deadline > nowMillis) {
                source.fields.put(field.name().bytes(), field.value().bytes());
                source.deadline = Math.min(source.deadline, deadline);
            }
        }
        return source.fields.isEmpty() ? null : source;
    }

    @Override
    public List<Object> values(String path) {
        Bytes value = copyOf(path);
        return value == null ? List.of() : List.of(value);
    }

    @Override
    public @Nullable Bytes display(String path, int dialect) {
        return copyOf(path);
    }

    @Override
    public Map<Bytes, Bytes> displayAll(int dialect) {
        Map<Bytes, Bytes> copies = new LinkedHashMap<>();
        fields.forEach((name, value) -> copies.put(copy(name), copy(value)));
        return copies;
    }

    @Override
    public long deadline() {
        return deadline;
    }

    private @Nullable Bytes copyOf(String path) {
        Bytes value = fields.get(Utf8.bytes(path));
        return value == null ? null : copy(value);
    }

    private Bytes copy(Bytes view) {
        spend.accept(view.length());
        return Bytes.of(view.toArray());
    }
}
