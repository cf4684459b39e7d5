package dev.olivine.storage;

/**
 * A key that was drawn for eviction, as it was then. Its bytes are its own.
 *
 * @param frequency meaningful only while {@link Usage} tracks it, as the time of use is otherwise
 */
public record Candidate(int database, Key key, long deadline, long usedAtMillis, int frequency) {}
