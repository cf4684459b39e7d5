package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;

/**
 * An entry that a consumer has been given, and has not acknowledged.
 *
 * @param consumer the consumer's {@link StreamConsumer#number}
 */
public record PendingEntry(StreamId id, long consumer, long deliveredMillis, long deliveries) {}
