package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotencyLimits;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Fills a stream that is being read. */
final class StreamBuilder implements StreamSink {
    private final StreamValue stream;
    private @Nullable ConsumerGroup group;
    private long consumer;
    private IdempotencyLimits limits = IdempotencyLimits.DEFAULT;

    StreamBuilder(StreamValue empty) {
        stream = empty;
    }

    @Override
    public void entry(StreamId id, List<Bytes> fields) {
        stream.append(id, fields);
    }

    @Override
    public void counters(StreamId lastId, long entriesAdded, StreamId maxDeletedId) {
        stream.setCounters(lastId, entriesAdded, maxDeletedId);
    }

    @Override
    public void group(Bytes name, StreamId lastDelivered, long entriesRead) {
        long read = entriesRead == NOT_RECORDED ? stream.ordinal(lastDelivered) : entriesRead;
        group = stream.createGroup(name, lastDelivered, read);
    }

    @Override
    public void consumer(Bytes name, long seenMillis, long activeMillis) {
        consumer =
                Objects.requireNonNull(group).putConsumer(name, seenMillis, activeMillis).number();
    }

    @Override
    public void pending(StreamId id, long deliveredMillis, long deliveries) {
        Objects.requireNonNull(group)
                .putPending(new PendingEntry(id, consumer, deliveredMillis, deliveries));
    }

    @Override
    public void released(StreamId id, long deliveries) {
        Objects.requireNonNull(group).putPending(PendingEntry.released(id, deliveries));
    }

    @Override
    public void idempotency(IdempotencyLimits limits) {
        this.limits = limits;
    }

    @Override
    public void message(IdempotentMessage message) {
        editIdempotency(state -> state.remember(message, 0));
    }

    @Override
    public void messageCounters(long added, long duplicates) {
        // Redis stores these for every stream, but only those that used them need to keep them.
        if (stream.idempotency() != null
                || added != 0
                || duplicates != 0
                || !limits.equals(IdempotencyLimits.DEFAULT)) {
            editIdempotency(state -> state.setCounters(added, duplicates));
        }
    }

    private void editIdempotency(Consumer<IdempotencyState> edit) {
        if (stream.idempotency() == null) {
            stream.resetIdempotency(limits);
        }
        stream.editIdempotency(edit);
    }
}
