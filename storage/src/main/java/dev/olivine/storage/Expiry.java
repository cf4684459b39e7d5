package dev.olivine.storage;

/** What a unit does with a key whose deadline has passed. */
public enum Expiry {
    /** Deletes it, and tells the unit's listener. */
    REMOVE,

    /** Treats it as absent but leaves it, for when a deletion could not be logged. */
    HIDE,

    /**
     * Treats it as alive, for replay. The log says when each key really expired; guessing would
     * turn "SET k 5 PXAT t, INCR k" into a 1 that lives forever.
     */
    IGNORE;

    /** Hears of each key that is removed because it is due. */
    public interface Listener {
        void expired(int database, Key key);
    }
}
