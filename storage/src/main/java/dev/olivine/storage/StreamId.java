package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/** The place of an entry in a stream. Both numbers are unsigned. */
public record StreamId(long millis, long sequence) implements Comparable<StreamId> {
    public static final StreamId MIN = new StreamId(0, 0);
    public static final StreamId MAX = new StreamId(-1, -1);

    /** Returns the next ID, or null if this is the highest. */
    public @Nullable StreamId next() {
        return equals(MAX) ? null : new StreamId(millis + (sequence == -1 ? 1 : 0), sequence + 1);
    }

    /** Returns the previous ID, or null if this is the lowest. */
    public @Nullable StreamId previous() {
        return equals(MIN) ? null : new StreamId(millis - (sequence == 0 ? 1 : 0), sequence - 1);
    }

    public boolean isBefore(StreamId other) {
        return compareTo(other) < 0;
    }

    public boolean isAfter(StreamId other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(StreamId other) {
        return compare(millis, sequence, other);
    }

    public static int compare(long millis, long sequence, StreamId other) {
        return millis == other.millis
                ? Long.compareUnsigned(sequence, other.sequence)
                : Long.compareUnsigned(millis, other.millis);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
}
