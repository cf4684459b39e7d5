package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.CopyOnWriteToken;

/** What a {@link ConsumerGroup} holds. */
final class ConsumerGroupState {
    private static final int OBJECT_BYTES = 320;

    final Bytes name;
    final StreamConsumers consumers;
    final PendingList pending;
    StreamId lastDelivered = StreamId.MIN;
    long entriesRead = ConsumerGroup.UNKNOWN;

    ConsumerGroupState(Bytes name, CopyOnWriteToken owner) {
        this(Bytes.of(name.toArray()), new StreamConsumers(owner), new PendingList(owner));
    }

    private ConsumerGroupState(Bytes name, StreamConsumers consumers, PendingList pending) {
        this.name = name;
        this.consumers = consumers;
        this.pending = pending;
    }

    ConsumerGroupState fork(CopyOnWriteToken keeper, CopyOnWriteToken taker) {
        ConsumerGroupState copy =
                new ConsumerGroupState(
                        name, consumers.fork(keeper, taker), pending.fork(keeper, taker));
        copy.lastDelivered = lastDelivered;
        copy.entriesRead = entriesRead;
        return copy;
    }

    long heapBytes() {
        return OBJECT_BYTES + name.length() + consumers.heapBytes() + pending.heapBytes();
    }
}
