package dev.olivine.storage;

import java.util.List;

/** What a unit does with a key whose deadline has passed. */
public enum ExpiryMode {
    /** Deletes it, and tells the unit's listener. */
    REMOVE,

    /** Treats it as absent but leaves it, for when a deletion could not be logged. */
    HIDE,

    /**
     * Treats it as alive, for replay. The log says when each key really expired; guessing would
     * turn "SET k 5 PXAT t, INCR k" into a 1 that lives forever.
     */
    IGNORE;

    /** Hears of what is removed because it is due. */
    public interface Listener {
        void expired(int database, Key key);

        default void fieldsExpired(int database, Key key, List<Bytes> fields) {}
    }
}
