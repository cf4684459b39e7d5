package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.function.Function;

/**
 * One way to come by a database's collections. A key of another type throws {@link
 * WrongTypeException}.
 */
public final class Lookup {
    private final Database db;
    private final Function<Key, @Nullable Entry> finder;

    Lookup(Database db, Function<Key, @Nullable Entry> finder) {
        this.db = db;
        this.finder = finder;
    }

    public ListValue list(Key key) {
        return new ListValue(source(key, finder.apply(key), Type.LIST));
    }

    public SetValue set(Key key) {
        return new SetValue(source(key, finder.apply(key), Type.SET));
    }

    public SortedSetValue sortedSet(Key key) {
        return new SortedSetValue(source(key, finder.apply(key), Type.SORTED_SET));
    }

    public HashValue hash(Key key) {
        return new HashValue(source(key, finder.apply(key), Type.HASH));
    }

    public StreamValue stream(Key key) {
        return new StreamValue(source(key, finder.apply(key), Type.STREAM));
    }

    /** A sorted set, or a set, whose members count as having a score of 1. */
    public Members scored(Key key) {
        Entry entry = finder.apply(key);
        return entry != null && entry.type() == Type.SET
                ? new SetValue(source(key, entry, Type.SET))
                : new SortedSetValue(source(key, entry, Type.SORTED_SET));
    }

    private Aggregate.Source source(Key key, @Nullable Entry entry, Type type) {
        return entry == null
                ? new Aggregate.Source(db, key, Pack.EMPTY, null)
                : entry.source(db, key, type);
    }
}
