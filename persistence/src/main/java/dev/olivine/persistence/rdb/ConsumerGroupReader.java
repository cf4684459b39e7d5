package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads the consumer groups of one stream. A group lists its pending entries with their deliveries,
 * and then each consumer lists the IDs of its own. Everything comes in ascending order, but for the
 * IDs of released entries, which Redis 8.8 lists last, in the order of their release.
 */
final class ConsumerGroupReader {
    /** The heap for one delivery, with its list slot and its bit. */
    private static final int DELIVERY_BYTES = 72;

    /** What a group takes in the heap when it is empty. */
    private static final int GROUP_BYTES = 2048;

    private static final int CONSUMER_BYTES = 64;

    private record PendingDelivery(StreamId id, long millis, long count) {}

    private final RdbInput in;
    private final int code;
    private final StreamSink sink;
    private @Nullable Bytes lastGroup;

    ConsumerGroupReader(RdbInput in, int code, StreamSink sink) {
        this.in = in;
        this.code = code;
        this.sink = sink;
    }

    void readOne() throws IOException {
        Bytes name = nameAfter(lastGroup, GROUP_BYTES);
        lastGroup = name;
        StreamId lastDelivered = StreamReader.shortId(in);
        long entriesRead =
                code >= RdbFormat.STREAM_2
                        ? Math.max(in.length(), ConsumerGroup.UNKNOWN)
                        : StreamSink.NOT_RECORDED;
        sink.group(name, lastDelivered, entriesRead);
        List<PendingDelivery> deliveries = deliveries();
        BitSet owned = new BitSet();
        Bytes consumer = null;
        for (long left = in.length(); left != 0; left--) {
            consumer = nameAfter(consumer, CONSUMER_BYTES);
            long seen = in.littleEndian(Long.BYTES);
            long active = code >= RdbFormat.STREAM_3 ? in.littleEndian(Long.BYTES) : seen;
            sink.consumer(consumer, seen, active);
            assign(
                    deliveries,
                    owned,
                    found -> sink.pending(found.id(), found.millis(), found.count()));
        }
        if (code >= RdbFormat.STREAM_5) {
            assign(deliveries, owned, found -> sink.released(found.id(), found.count()));
        }
        if (owned.cardinality() != deliveries.size()) {
            throw in.unreadable("a pending entry of a stream has no consumer");
        }
    }

    private List<PendingDelivery> deliveries() throws IOException {
        List<PendingDelivery> deliveries = new ArrayList<>();
        for (long left = in.length(); left != 0; left--) {
            PendingDelivery next =
                    new PendingDelivery(wideId(), in.littleEndian(Long.BYTES), in.length());
            if (!deliveries.isEmpty() && !next.id().isAfter(deliveries.getLast().id())) {
                throw in.unreadable("the pending entry " + next.id() + " is out of order");
            }
            deliveries.add(next);
            if (Integer.bitCount(deliveries.size()) == 1) {
                in.expect((long) DELIVERY_BYTES * deliveries.size());
            }
        }
        return deliveries;
    }

    private void assign(
            List<PendingDelivery> deliveries, BitSet owned, Consumer<PendingDelivery> owner)
            throws IOException {
        for (long left = in.length(); left != 0; left--) {
            PendingDelivery wanted = new PendingDelivery(wideId(), 0, 0);
            int index =
                    Collections.binarySearch(
                            deliveries, wanted, Comparator.comparing(PendingDelivery::id));
            if (index < 0 || owned.get(index)) {
                throw in.unreadable(
                        "a consumer has the entry "
                                + wanted.id()
                                + ", which its group does not give it");
            }
            owned.set(index);
            in.expect(ConsumerGroup.PENDING_BYTES);
            owner.accept(deliveries.get(index));
        }
    }

    private Bytes nameAfter(@Nullable Bytes previous, int heapBytes) throws IOException {
        Bytes name = in.string();
        if (previous != null && name.compareTo(previous) <= 0) {
            throw in.unreadable("the names of a stream's groups or consumers are out of order");
        }
        in.expect(heapBytes);
        return name;
    }

    private StreamId wideId() throws IOException {
        return new StreamId(in.bigEndian(Long.BYTES), in.bigEndian(Long.BYTES));
    }
}
