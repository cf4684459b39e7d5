package dev.olivine.server.replication;

/**
 * A place in a primary's stream, between two of its units.
 *
 * @param history the primary's replication id
 * @param offset how many bytes of that history the data reflects
 * @param database the one that the stream has selected there
 */
record StreamPosition(String history, long offset, int database) {
    /** For data that is not known to be part of any history. */
    static final StreamPosition NONE = new StreamPosition("0".repeat(40), 0, 0);

    boolean isKnown() {
        return !equals(NONE);
    }
}
