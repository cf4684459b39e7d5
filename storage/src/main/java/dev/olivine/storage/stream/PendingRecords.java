package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.TreeProbe;

/** The layout of a {@link PendingList}'s records, and their places in its three trees. */
final class PendingRecords {
    private static final int CONSUMER = StreamRecords.ID_WIDTH;
    private static final int TIME = CONSUMER + 1;
    private static final int DELIVERIES = TIME + 1;

    /** The heap for a record's array. */
    static final int RECORD_BYTES = 16 + (DELIVERIES + 1) * Long.BYTES;

    /** Unix milliseconds fit in this many bits for five centuries. */
    private static final int MILLIS_BITS = 44;

    private PendingRecords() {}

    /** Takes the consumer's number, or a negative number for a released entry. */
    static byte[] encode(PendingEntry entry, long consumer) {
        byte[] record = new byte[(DELIVERIES + 1) * Long.BYTES];
        StreamRecords.setId(record, entry.id());
        StreamRecords.set(record, CONSUMER, consumer);
        StreamRecords.set(record, TIME, entry.deliveredMillis());
        StreamRecords.set(record, DELIVERIES, entry.deliveries());
        return record;
    }

    static long consumerOf(byte[] record) {
        return StreamRecords.get(record, CONSUMER);
    }

    static boolean isReleased(byte[] record) {
        return consumerOf(record) < 0;
    }

    static PendingEntry decode(byte[] record) {
        return new PendingEntry(
                StreamRecords.id(record),
                Math.max(consumerOf(record), PendingEntry.NOBODY),
                StreamRecords.get(record, TIME),
                StreamRecords.get(record, DELIVERIES));
    }

    /** The tree holds the milliseconds, so most comparisons read no record. */
    static TreeProbe probe(StreamId id) {
        return new TreeProbe(id.millis() + Long.MIN_VALUE, StreamRecords.probe(id).ties());
    }

    /** Serial numbers wrap around, so the ID settles any tie that is left. */
    static TreeProbe timeProbe(byte[] record, int serial) {
        return new TreeProbe(
                StreamRecords.get(record, TIME),
                (node, index) ->
                        node.number(index) != serial
                                ? Integer.compare(node.number(index), serial)
                                : StreamRecords.id(node.record(index))
                                        .compareTo(StreamRecords.id(record)));
    }

    /**
     * The sort key joins the consumer and the milliseconds, so again most comparisons read no
     * record. A number that is too large for its bits counts as the largest, and leaves the rest to
     * the ties.
     */
    static TreeProbe probe(long consumer, StreamId id) {
        long millis = id.millis() >>> MILLIS_BITS == 0 ? id.millis() : (1L << MILLIS_BITS) - 1;
        long joined =
                consumer < Long.MAX_VALUE >>> MILLIS_BITS
                        ? consumer << MILLIS_BITS | millis
                        : Long.MAX_VALUE;
        return new TreeProbe(
                consumer < 0 ? consumer : joined,
                (node, index) -> {
                    byte[] record = node.record(index);
                    int order = Long.compare(consumerOf(record), consumer);
                    return order != 0 ? order : StreamRecords.compare(record, id);
                });
    }
}
