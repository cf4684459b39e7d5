package dev.olivine.storage.compact;

import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;

/** Where compact collections lie. The caller of each method holds the lock of the key's shard. */
public interface CompactStore {
    /**
     * {@linkplain CompactValue#moveTo Moves} a value to a place where it can be written to. That
     * has exactly {@code length} bytes and starts with as many of the old ones as fit. No earlier
     * view of the value may be used again.
     *
     * @param existed false if it takes the place of whatever the key held, deadline and all
     */
    void beginCompactEdit(CompactValue value, Key key, ValueType type, int length, boolean existed);

    /** Cuts the place of the value that is being edited to its length, which may move it again. */
    void endCompactEdit(CompactValue value, Key key);

    /** Removes a collection that has lost its last element. No edit may be under way. */
    void removeEmptied(Key key, ValueType type);
}
