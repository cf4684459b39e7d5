package dev.olivine.storage.change;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

import java.util.List;

/**
 * Hears of what one unit does, as it happens. The keys and entries that it is shown are valid only
 * during the call. To hear of every unit, register a {@link ChangeListener}.
 */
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

    /**
     * A key changed in a way that WATCH and clients' caches ignore, as a stream does when only its
     * consumer groups change.
     */
    default void metadataChanged(int database, Entry entry) {}

    /** A change has taken a collection's last element. Its removal follows. */
    default void lastElementRemoved(int database, Key key, ValueType type) {}

    default void removed(int database, Key key, Removal why) {}

    default void deadlineChanged(int database, Key key, long deadline) {}

    default void fieldsExpired(int database, Key key, List<Bytes> fields) {}

    /** A client asked to read a key that is absent. */
    default void missed(int database, Key key) {}

    /** A database that has keys is being emptied. */
    default void cleared(int database) {
        replaced(database);
    }

    /** Two databases have exchanged their contents. */
    default void swapped(int database, int other) {
        replaced(database);
        replaced(other);
    }

    /**
     * Any key of the database may have changed. This stands for {@link #cleared} and {@link
     * #swapped}, and also follows a full sync, for observers that did not hear the load.
     */
    default void replaced(int database) {}

    /** A database is to be emptied, whether it has keys or not. */
    default void flushed() {}
}
