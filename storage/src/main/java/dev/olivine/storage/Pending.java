package dev.olivine.storage;

/**
 * An entry that a consumer has been given, and has not acknowledged.
 *
 * @param reader the consumer's {@link Reader#number}
 */
public record Pending(StreamId id, long reader, long deliveredMillis, long deliveries) {}
