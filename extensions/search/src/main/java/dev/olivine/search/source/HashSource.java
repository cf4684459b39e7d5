package dev.olivine.search.source;

import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.MemberCursor;

import org.jspecify.annotations.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * A hash, without its fields that have expired. Fields are looked up as they are asked for, since a
 * hash may have millions that no index reads.
 */
final class HashSource implements SourceDocument {
    /** The objects around a name and a value, and their node in a map. */
    private static final int COPIED_FIELD_BYTES = 128;

    private final HashValue hash;
    private final Database db;
    private final long nowMillis;
    private final LongConsumer spend;
    private long deadline;

    private HashSource(
            HashValue hash, Database db, long deadline, long nowMillis, LongConsumer spend) {
        this.hash = hash;
        this.db = db;
        this.deadline = deadline;
        this.nowMillis = nowMillis;
        this.spend = spend;
    }

    /** Returns null if every field has expired. */
    static @Nullable HashSource of(
            HashValue hash, Database db, long keyDeadline, long nowMillis, LongConsumer spend) {
        HashSource source = new HashSource(hash, db, keyDeadline, nowMillis, spend);
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            // The hash lasts at least as long as any one of its fields.
            if (source.relyOn(field.deadline())) {
                return source;
            }
        }
        return null;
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
        for (MemberCursor field = hash.cursor(); field.next(); ) {
            if (relyOn(field.deadline())) {
                spend.accept(COPIED_FIELD_BYTES);
                copies.put(copy(field.name().bytes()), copy(field.value().bytes()));
            }
        }
        return copies;
    }

    @Override
    public long deadline() {
        return deadline;
    }

    private @Nullable Bytes copyOf(String path) {
        Key name = db.hashed(Utf8.bytes(path));
        long fieldDeadline = hash.deadline(name);
        return fieldDeadline != HashValue.NO_FIELD && relyOn(fieldDeadline)
                ? copy(Objects.requireNonNull(hash.value(name)).bytes())
                : null;
    }

    /** Returns whether a field with a deadline is alive, and if so notes that deadline. */
    private boolean relyOn(long fieldDeadline) {
        long end = fieldDeadline == Entry.NO_DEADLINE ? Long.MAX_VALUE : fieldDeadline;
        if (end <= nowMillis) {
            return false;
        }
        deadline = Math.min(deadline, end);
        return true;
    }

    private Bytes copy(Bytes view) {
        spend.accept(view.length());
        return Bytes.of(view.toArray());
    }
}
