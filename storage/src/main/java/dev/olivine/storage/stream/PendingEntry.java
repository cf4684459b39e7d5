package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;

/**
 * An entry that a consumer has been given, and has not acknowledged.
 *
 * @param consumer the consumer's {@link StreamConsumer#number}, or {@link #NOBODY}
 */
public record PendingEntry(StreamId id, long consumer, long deliveredMillis, long deliveries) {
    /** Stands for the consumer of an entry that XNACK has released. */
    public static final long NOBODY = -1;

    /** Returns an entry that belongs to no consumer, and that any may claim at once. */
    public static PendingEntry released(StreamId id, long deliveries) {
        return new PendingEntry(id, NOBODY, 0, deliveries);
    }

    public boolean isReleased() {
        return consumer == NOBODY;
    }

    /** Returns the delivery count after one more delivery. It stops at the highest long. */
    public long nextDeliveries() {
        return Math.max(deliveries + 1, deliveries);
    }
}
