package dev.olivine.search.source;

import dev.olivine.json.JsonExtension;
import dev.olivine.json.value.JsonDocument;
import dev.olivine.search.schema.DocumentRule.KeyType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;

import org.jspecify.annotations.Nullable;

import java.util.function.LongConsumer;

/** Opens the keys of one index. One thread at a time may use it. */
public final class DocumentReader {
    private final KeyType keyType;
    private final LongConsumer spend;
    private final JsonPaths paths = new JsonPaths();

    /** Takes what is told of the memory that copies take. It may throw. */
    public DocumentReader(KeyType keyType, LongConsumer spend) {
        this.spend = spend;
        this.keyType = keyType;
    }

    /** Returns whether an entry is of a type that an index is for. */
    public static boolean hasType(Entry entry, KeyType keyType) {
        return keyType == KeyType.HASH
                ? entry.type() == ValueType.HASH
                : JsonExtension.documentOf(entry) != null;
    }

    /** Throws a {@link CommandException} if an index names a path that is not valid. */
    public static void checkPaths(IndexDefinition index) {
        if (index.rule().keyType() == KeyType.JSON) {
            index.fields().forEach(field -> JsonPaths.check(field.path()));
        }
    }

    /** Returns a key of database 0, or null if it is absent, has expired or is of another type. */
    public @Nullable SourceDocument open(LockedKeyspace locked, Bytes key) {
        Database db = locked.database(0);
        Entry entry = db.peek(db.hashed(key));
        if (entry == null || !hasType(entry, keyType)) {
            return null;
        }
        long deadline = entry.expires() ? entry.deadline() : Long.MAX_VALUE;
        JsonDocument json = JsonExtension.documentOf(entry);
        return json == null
                ? HashSource.of((HashValue) entry.collection(), db, deadline, locked.now(), spend)
                : new JsonSource(json.root(), deadline, paths, spend);
    }
}
