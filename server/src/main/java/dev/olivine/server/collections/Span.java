package dev.olivine.server.collections;

/** The indexes or ranks from one up to but not including another. */
public record Span(int from, int to) {
    public static final Span EMPTY = new Span(0, 0);

    /** From Redis's two indexes, which are both included, and count from the end if negative. */
    public static Span ofIndexes(long start, long stop, int size) {
        long first = Math.max(start < 0 ? size + start : start, 0);
        long last = Math.min(stop < 0 ? size + stop : stop, size - 1L);
        return first > last ? EMPTY : new Span((int) first, (int) last + 1);
    }

    public static Span between(int from, int to) {
        return from < to ? new Span(from, to) : EMPTY;
    }

    public int size() {
        return to - from;
    }
}
