package dev.olivine.server.commands.collections;

/** A range of list indexes or sorted-set ranks, {@code from} inclusive and {@code to} exclusive. */
public record IndexRange(int from, int to) {
    public static final IndexRange EMPTY = new IndexRange(0, 0);

    /** Converts Redis's inclusive start and stop, which count from the end if negative. */
    public static IndexRange ofIndexes(long start, long stop, int size) {
        long first = Math.max(start < 0 ? size + start : start, 0);
        long last = Math.min(stop < 0 ? size + stop : stop, size - 1L);
        return first > last ? EMPTY : new IndexRange((int) first, (int) last + 1);
    }

    public static IndexRange between(int from, int to) {
        return from < to ? new IndexRange(from, to) : EMPTY;
    }

    public int size() {
        return to - from;
    }
}
