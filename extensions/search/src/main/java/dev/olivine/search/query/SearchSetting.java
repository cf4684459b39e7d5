package dev.olivine.search.query;

/** The settings of FT.CONFIG. */
public enum SearchSetting {
    /** In milliseconds, and 0 for none. */
    TIMEOUT(5000, 0, Integer.MAX_VALUE),
    DEFAULT_DIALECT(1, 1, 4),
    /** The most that LIMIT's two numbers may add up to. */
    MAXSEARCHRESULTS(1_000_000, 0, Integer.MAX_VALUE),
    /** The most terms that a prefix, a wildcard or a fuzzy term stands for. */
    MAXPREFIXEXPANSIONS(200, 1, Integer.MAX_VALUE),
    /** A shorter prefix, suffix or infix matches nothing. */
    MINPREFIX(2, 1, Integer.MAX_VALUE);

    final int initial;
    final int min;
    final int max;

    SearchSetting(int initial, int min, int max) {
        this.initial = initial;
        this.min = min;
        this.max = max;
    }
}
