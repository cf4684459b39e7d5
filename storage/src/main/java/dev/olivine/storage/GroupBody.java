package dev.olivine.storage;

/** What a {@link ConsumerGroup} holds. */
final class GroupBody {
    private static final int OBJECT_BYTES = 320;

    final Bytes name;
    final Readers readers;
    final PendingList pending;
    StreamId lastDelivered = StreamId.MIN;
    long entriesRead = ConsumerGroup.UNKNOWN;

    GroupBody(Bytes name, Owner owner) {
        this(Bytes.of(name.toArray()), new Readers(owner), new PendingList(owner));
    }

    private GroupBody(Bytes name, Readers readers, PendingList pending) {
        this.name = name;
        this.readers = readers;
        this.pending = pending;
    }

    GroupBody fork(Owner keeper, Owner taker) {
        GroupBody copy =
                new GroupBody(name, readers.fork(keeper, taker), pending.fork(keeper, taker));
        copy.lastDelivered = lastDelivered;
        copy.entriesRead = entriesRead;
        return copy;
    }

    long heapBytes() {
        return OBJECT_BYTES + name.length() + readers.heapBytes() + pending.heapBytes();
    }
}
