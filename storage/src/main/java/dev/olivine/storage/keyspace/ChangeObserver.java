package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

/** Hears of what a unit does, as it happens. What it is shown lasts only for the call. */
public interface ChangeObserver {
    /** Why a key is gone. */
    enum Removal {
        DELETED,
        EXPIRED,
        EVICTED,

        /** Its last element has left. */
        EMPTIED
    }

    /**
     * A string was stored or changed, or a collection gained, lost or changed one or more elements.
     */
    default void written(int database, Entry entry, boolean created) {}

    /** A change has taken a collection's last element. Its removal follows. */
    default void drained(int database, Key key, ValueType type) {}

    default void removed(int database, Key key, Removal why) {}

    default void deadlineChanged(int database, Key key, boolean expires) {}

    default void fieldsExpired(int database, Key key) {}

    /** A client asked to read a key that is absent. */
    default void missed(int database, Key key) {}

    /** The database was emptied, or exchanged for another. */
    default void replaced(int database) {}

    /** A database is to be emptied, whether it has keys or not. */
    default void flushed() {}
}
