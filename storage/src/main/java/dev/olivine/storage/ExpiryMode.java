package dev.olivine.storage;

import java.util.List;

/** What a {@code LockedKeyspace} does with a key whose deadline has passed. */
public enum ExpiryMode {
    /** Deletes the key, and tells the {@link Listener}. */
    REMOVE,

    /** Treats it as absent but leaves it, for when a deletion could not be logged. */
    HIDE,

    /**
     * Treats it as alive, for replay. The log says when each key really expired; guessing would
     * turn "SET k 5 PXAT t, INCR k" into a 1 that lives forever.
     */
    IGNORE;

    /** Is told of the keys and fields that expiry removes, so that their removal can be logged. */
    public interface Listener {
        void expired(int database, Key key);

        default void fieldsExpired(int database, Key key, List<Bytes> fields) {}
    }
}
