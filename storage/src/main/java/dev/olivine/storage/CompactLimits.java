package dev.olivine.storage;

/**
 * How large a collection may grow before it changes from one array to pages. It never changes back.
 *
 * @param integerSet the most members of a set that holds only integers
 * @param stream of each of its pages, which it has from the start; 0 is no limit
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
     * The most elements, and the most bytes.
     *
     * @param bytes of one string, or for a list or a stream of all together
     */
    public record Limit(long elements, long bytes) {}
}
