package dev.olivine.storage.keyspace;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.ModuleValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.function.Function;

/**
 * Looks up a database's collections, streams and module values, for one purpose: to read, change or
 * overwrite them. A key of another type throws {@code WrongTypeException}.
 */
public final class CollectionLookup {
    private final Database db;
    private final Function<Key, @Nullable Entry> finder;

    CollectionLookup(Database db, Function<Key, @Nullable Entry> finder) {
        this.db = db;
        this.finder = finder;
    }

    public ListValue list(Key key) {
        return new ListValue(source(key, finder.apply(key), ValueType.LIST));
    }

    public SetValue set(Key key) {
        return new SetValue(source(key, finder.apply(key), ValueType.SET));
    }

    public SortedSetValue sortedSet(Key key) {
        return new SortedSetValue(source(key, finder.apply(key), ValueType.SORTED_SET));
    }

    public HashValue hash(Key key) {
        return new HashValue(source(key, finder.apply(key), ValueType.HASH));
    }

    public StreamValue stream(Key key) {
        return new StreamValue(source(key, finder.apply(key), ValueType.STREAM));
    }

    public <V> ModuleValue<V> module(Key key, ModuleType<V> type) {
        return new ModuleValue<>(db.edits(), key, type, finder.apply(key));
    }

    /** Returns a sorted set, or a set, whose members count as having a score of 1. */
    public MemberCollection scored(Key key) {
        Entry entry = finder.apply(key);
        return entry != null && entry.type() == ValueType.SET
                ? new SetValue(source(key, entry, ValueType.SET))
                : new SortedSetValue(source(key, entry, ValueType.SORTED_SET));
    }

    private CollectionValue.Source source(Key key, @Nullable Entry entry, ValueType type) {
        return entry == null
                ? new CollectionValue.Source(db.edits(), key, Bytes.EMPTY, null)
                : entry.source(db.edits(), key, type);
    }
}
