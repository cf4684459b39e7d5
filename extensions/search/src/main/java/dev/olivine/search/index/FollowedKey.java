package dev.olivine.search.index;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** A key that an index holds, or is about to look at. */
final class FollowedKey {
    /** This object, its name's, and its node in the map. */
    private static final int OBJECT_BYTES = 144;

    final Bytes name;

    /** Whether it waits to be read again. The lock of the key's shard guards this. */
    boolean isChanged;

    // The rest belongs to the index's writer.
    @Nullable IndexedDocument document;
    long fingerprint;
    long vectorFingerprint;

    /** When the key or a field expires first. */
    long deadline = Long.MAX_VALUE;

    FollowedKey(Bytes name) {
        this.name = name;
    }

    long heapBytes() {
        return (long) OBJECT_BYTES + name.length();
    }
}
