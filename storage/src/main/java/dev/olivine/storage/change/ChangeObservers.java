package dev.olivine.storage.change;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.List;

/** All the observers of one unit. Mostly there is none, and telling them costs a comparison. */
public final class ChangeObservers implements ChangeObserver {
    private final List<ChangeObserver> all = new ArrayList<>();

    /** Those among them that belong to a {@link ChangeListener}. */
    private final List<ChangeListener.Collector> collectors = new ArrayList<>();

    public void addCollectors(ChangeListener[] listeners, boolean loading) {
        for (ChangeListener listener : listeners) {
            ChangeListener.Collector collector = listener.beginUnit(loading);
            if (collector != null) {
                collectors.add(collector);
                all.add(collector);
            }
        }
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public boolean hasCollectors() {
        return !collectors.isEmpty();
    }

    /** Commits the collectors and removes them. The other observers stay. */
    public void commit(long logPosition) {
        for (int i = 0; i < collectors.size(); i++) {
            all.remove(collectors.get(i));
            collectors.get(i).commit(logPosition);
        }
        collectors.clear();
    }

    public void add(ChangeObserver observer) {
        all.add(observer);
    }

    public void clear() {
        if (!all.isEmpty()) {
            all.clear();
            collectors.clear();
        }
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).written(database, entry, created);
        }
    }

    @Override
    public void metadataChanged(int database, Entry entry) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).metadataChanged(database, entry);
        }
    }

    @Override
    public void missed(int database, Key key) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).missed(database, key);
        }
    }

    @Override
    public void lastElementRemoved(int database, Key key, ValueType type) {
        all.forEach(observer -> observer.lastElementRemoved(database, key, type));
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        all.forEach(observer -> observer.removed(database, key, why));
    }

    @Override
    public void deadlineChanged(int database, Key key, long deadline) {
        all.forEach(observer -> observer.deadlineChanged(database, key, deadline));
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        all.forEach(observer -> observer.fieldsExpired(database, key, fields));
    }

    @Override
    public void flushed() {
        all.forEach(ChangeObserver::flushed);
    }

    @Override
    public void cleared(int database) {
        all.forEach(observer -> observer.cleared(database));
    }

    @Override
    public void swapped(int database, int other) {
        all.forEach(observer -> observer.swapped(database, other));
    }

    @Override
    public void replaced(int database) {
        all.forEach(observer -> observer.replaced(database));
    }
}
