package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;

import java.util.List;

/**
 * Takes the parts of one stream in the order of these methods, once they are known to fit together.
 * Each discards its part unless overridden.
 */
public interface StreamSink {
    StreamSink DISCARD = new StreamSink() {};

    /** In place of the entries that a group has read, which the oldest form does not have. */
    long NOT_RECORDED = -2;

    /** Takes names and values in turns. */
    default void entry(StreamId id, List<Bytes> fields) {}

    default void counters(StreamId lastId, long entriesAdded, StreamId maxDeletedId) {}

    default void group(Bytes name, StreamId lastDelivered, long entriesRead) {}

    /** Of the latest group. */
    default void consumer(Bytes name, long seenMillis, long activeMillis) {}

    /** Of the latest consumer. */
    default void pending(StreamId id, long deliveredMillis, long deliveries) {}
}
