package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.CopyOnWriteToken;

/** The stored state behind a {@link ConsumerGroup}. */
final class ConsumerGroupState {
    private static final int OBJECT_BYTES = 320;

    final Bytes name;
    final StreamConsumers consumers;
    final PendingList pending;
    StreamId lastDelivered = StreamId.MIN;
    long entriesRead = ConsumerGroup.UNKNOWN;

    ConsumerGroupState(Bytes name, CopyOnWriteToken token) {
        this(Bytes.of(name.toArray()), new StreamConsumers(token), new PendingList(token));
    }

    private ConsumerGroupState(Bytes name, StreamConsumers consumers, PendingList pending) {
        this.name = name;
        this.consumers = consumers;
        this.pending = pending;
    }

    ConsumerGroupState fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        ConsumerGroupState copy =
                new ConsumerGroupState(
                        name,
                        consumers.fork(originalToken, forkToken),
                        pending.fork(originalToken, forkToken));
        copy.lastDelivered = lastDelivered;
        copy.entriesRead = entriesRead;
        return copy;
    }

    long heapBytes() {
        return OBJECT_BYTES + name.length() + consumers.heapBytes() + pending.heapBytes();
    }
}
