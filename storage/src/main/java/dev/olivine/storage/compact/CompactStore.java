package dev.olivine.storage.compact;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;

/** Where compact collections lie. The caller of each method holds the lock of the key's shard. */
public interface CompactStore {
    /**
     * Returns a compact value to be written to. It has exactly {@code length} bytes and starts with
     * as many of the old ones as fit. It may have moved, so no earlier view of it may be used
     * again.
     *
     * @param existed false if it takes the place of whatever the key held, deadline and all
     */
    Bytes beginCompactEdit(Key key, ValueType type, int length, boolean existed);

    /** Cuts the value that is being edited to a length, and returns it. It may have moved again. */
    Bytes endCompactEdit(Key key, int length);

    /** Removes a collection that has lost its last element. No edit may be under way. */
    void removeEmptied(Key key, ValueType type);
}
