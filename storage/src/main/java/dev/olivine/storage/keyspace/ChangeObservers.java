package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.List;

/** All that observe one unit. Mostly there is none, and telling them costs a comparison. */
final class ChangeObservers implements ChangeObserver {
    private final List<ChangeObserver> all = new ArrayList<>();

    void add(ChangeObserver observer) {
        all.add(observer);
    }

    void clear() {
        if (!all.isEmpty()) {
            all.clear();
        }
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).written(database, entry, created);
        }
    }

    @Override
    public void missed(int database, Key key) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).missed(database, key);
        }
    }

    @Override
    public void drained(int database, Key key, ValueType type) {
        all.forEach(observer -> observer.drained(database, key, type));
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        all.forEach(observer -> observer.removed(database, key, why));
    }

    @Override
    public void deadlineChanged(int database, Key key, boolean expires) {
        all.forEach(observer -> observer.deadlineChanged(database, key, expires));
    }

    @Override
    public void fieldsExpired(int database, Key key) {
        all.forEach(observer -> observer.fieldsExpired(database, key));
    }

    @Override
    public void flushed() {
        all.forEach(ChangeObserver::flushed);
    }

    @Override
    public void replaced(int database) {
        all.forEach(observer -> observer.replaced(database));
    }
}
