package dev.olivine.storage;

/**
 * A copy of a key, with its deadline and history of use at the time when it was sampled.
 *
 * @param usedAtMillis meaningful only while frequency is not tracked
 * @param frequency meaningful only while frequency is tracked
 */
public record EvictionCandidate(
        int database, Key key, long deadline, long usedAtMillis, int frequency) {}
