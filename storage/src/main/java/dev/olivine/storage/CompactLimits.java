package dev.olivine.storage;

/**
 * The sizes at which a collection changes from one compact array to pages. It never changes back.
 *
 * @param integerSet the most members of a compact set that holds only integers
 * @param stream the limit for each page of a stream, which is never compact; 0 means no limit
 */
public record CompactLimits(
        Limit hash, Limit set, int integerSet, Limit sortedSet, Limit list, Limit stream) {
    public static final CompactLimits DEFAULT =
            new CompactLimits(
                    new Limit(512, 64),
                    new Limit(128, 64),
                    512,
                    new Limit(128, 64),
                    new Limit(128, 8192),
                    new Limit(100, 4096));

    /**
     * A limit on elements and on bytes.
     *
     * @param bytes the longest single string, or for a list or a stream, the total of all strings
     */
    public record Limit(long elements, long bytes) {}
}
