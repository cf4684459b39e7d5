package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.CollectionViews;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.ModuleValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

/**
 * Looks up a database's collections, streams and module values, for one purpose: to read, change or
 * overwrite them. A key of another type throws {@code WrongTypeException}.
 */
public final class CollectionLookup {
    /** What the collections are looked up for. */
    enum Purpose {
        READ,
        CHANGE,
        OVERWRITE
    }

    private final Database db;
    private final Purpose purpose;
    private final CollectionViews views;

    CollectionLookup(Database db, Purpose purpose, CollectionViews views) {
        this.views = views;
        this.db = db;
        this.purpose = purpose;
    }

    public ListValue list(Key key) {
        return views.list(db.edits(), key, find(key));
    }

    public SetValue set(Key key) {
        return views.set(db.edits(), key, find(key));
    }

    public SortedSetValue sortedSet(Key key) {
        return views.sortedSet(db.edits(), key, find(key));
    }

    public HashValue hash(Key key) {
        return views.hash(db.edits(), key, find(key));
    }

    public StreamValue stream(Key key) {
        return new StreamValue(db.edits(), key, find(key));
    }

    public <V> ModuleValue<V> module(Key key, ModuleType<V> type) {
        return new ModuleValue<>(db.edits(), key, type, find(key));
    }

    /** Returns a sorted set, or a set, whose members count as having a score of 1. */
    public MemberCollection scored(Key key) {
        Entry entry = find(key);
        return entry != null && entry.type() == ValueType.SET
                ? views.set(db.edits(), key, entry)
                : views.sortedSet(db.edits(), key, entry);
    }

    private @Nullable Entry find(Key key) {
        if (purpose == Purpose.OVERWRITE) {
            return null;
        }
        return purpose == Purpose.READ ? db.read(key) : db.find(key);
    }
}
