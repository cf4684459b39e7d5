package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.CollectionLookup;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.io.IOException;

/**
 * Stores a value that is being read, in place of whatever its key holds. A collection without
 * elements leaves the key as it was.
 */
public class KeyBuilder implements ValueSink {
    private final LockedKeyspace locked;
    private final Database db;
    private final Key key;
    private final long deadline;
    private @Nullable CollectionValue collection;
    private ValueType type = ValueType.STRING;
    private boolean isStream;

    /** The caller must have the key's shard locked when the value arrives. */
    public KeyBuilder(LockedKeyspace locked, int database, Key key, long deadline) {
        this.locked = locked;
        this.db = locked.database(database);
        this.key = key;
        this.deadline = deadline;
    }

    @Override
    public void string(Bytes value, long offset) throws IOException {
        db.put(key, value, deadline);
    }

    @Override
    public ElementSink collection(ValueType type) {
        this.type = type;
        CollectionLookup empty = db.overwriting();
        return switch (type) {
            case LIST -> {
                ListValue list = building(empty.list(key));
                yield (element, _, _, _) -> list.push(false, element);
            }
            case SET -> {
                SetValue set = building(empty.set(key));
                yield (member, _, _, _) -> set.add(member);
            }
            case SORTED_SET -> {
                SortedSetValue set = building(empty.sortedSet(key));
                yield (member, _, score, _) -> set.put(member, score);
            }
            case HASH -> {
                HashValue hash = building(empty.hash(key));
                yield (field, value, _, ends) -> {
                    if (ends == NO_DEADLINE || !locked.hasPassed(ends)) {
                        hash.put(field, value, ends);
                    }
                };
            }
            default -> throw new IllegalArgumentException(type + " has no such elements");
        };
    }

    @Override
    public StreamSink stream() {
        isStream = true;
        return new StreamBuilder(db.overwriting().stream(key));
    }

    @Override
    public void module(ModuleReader value) throws IOException {
        db.put(key, value.read(db.moduleTypes()), deadline);
    }

    @Override
    public void end() {
        Bytes compact = collection == null ? Bytes.EMPTY : collection.filledBytes();
        if (compact.length() > 0) {
            storeCompact(type, compact);
        } else if ((isStream || (collection != null && !collection.isEmpty()))
                && deadline != NO_DEADLINE) {
            db.setDeadline(key, deadline);
        }
    }

    /**
     * Is called before a large collection is stored, for a subclass that has not locked the shard.
     */
    protected void lockShard() {}

    /** Stores a compact collection, which is built apart from the keyspace. */
    protected void storeCompact(ValueType type, Bytes value) {
        db.put(key, type, value, deadline);
    }

    private <T extends CollectionValue> T building(T empty) {
        collection = empty;
        empty.beginLoading(this::lockShard);
        return empty;
    }
}
