package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.CopyOnWriteToken;

/** The stored state behind a consumer group. */
public final class ConsumerGroupState {
    /** Stands for a number of entries read that cannot be known. */
    public static final long UNKNOWN = -1;

    private static final int OBJECT_BYTES = 320;

    public final Bytes name;
    public final StreamConsumers consumers;
    public final PendingList pending;
    public StreamId lastDelivered = StreamId.MIN;
    public long entriesRead = UNKNOWN;

    public ConsumerGroupState(Bytes name, CopyOnWriteToken token) {
        this(Bytes.of(name.toArray()), new StreamConsumers(token), new PendingList(token));
    }

    private ConsumerGroupState(Bytes name, StreamConsumers consumers, PendingList pending) {
        this.name = name;
        this.consumers = consumers;
        this.pending = pending;
    }

    public ConsumerGroupState fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        ConsumerGroupState copy =
                new ConsumerGroupState(
                        name,
                        consumers.fork(originalToken, forkToken),
                        pending.fork(originalToken, forkToken));
        copy.lastDelivered = lastDelivered;
        copy.entriesRead = entriesRead;
        return copy;
    }

    public long heapBytes() {
        return OBJECT_BYTES
                + ArraySizes.heapBytes(name.length())
                + consumers.heapBytes()
                + pending.heapBytes();
    }
}
