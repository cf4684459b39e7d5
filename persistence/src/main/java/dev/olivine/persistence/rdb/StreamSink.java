package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotentMessage;

import java.util.List;

/**
 * Takes the parts of one stream in the order of these methods, once they are known to fit together.
 * Each discards its part unless overridden.
 */
public interface StreamSink {
    StreamSink DISCARD = new StreamSink() {};

    /**
     * Stands for the number of entries that a group has read, which the oldest form does not store.
     */
    long NOT_RECORDED = -2;

    /** Takes names and values in turns. */
    default void entry(StreamId id, List<Bytes> fields) {}

    default void counters(StreamId lastId, long entriesAdded, StreamId maxDeletedId) {}

    default void group(Bytes name, StreamId lastDelivered, long entriesRead) {}

    /** Takes a consumer of the latest group. */
    default void consumer(Bytes name, long seenMillis, long activeMillis) {}

    /** Takes a pending entry of the latest consumer. */
    default void pending(StreamId id, long deliveredMillis, long deliveries) {}

    /** Takes a pending entry of the latest group that has no consumer. */
    default void released(StreamId id, long deliveries) {}

    /** Begins what the stream remembers of producers. */
    default void idempotency(IdempotencyLimits limits) {}

    default void message(IdempotentMessage message) {}

    default void messageCounters(long added, long duplicates) {}
}
