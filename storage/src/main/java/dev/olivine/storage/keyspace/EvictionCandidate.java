package dev.olivine.storage.keyspace;

import dev.olivine.storage.Key;

/**
 * A key that was drawn for eviction, as it was then. Its bytes are its own.
 *
 * @param frequency meaningful only while {@code AccessTracking} tracks it, as the time of use is
 *     otherwise
 */
public record EvictionCandidate(
        int database, Key key, long deadline, long usedAtMillis, int frequency) {}
