package dev.olivine.storage.stream;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * The messages that a stream remembers, in two trees that share their records: by producer and
 * name, and by producer and order of arrival. Both sort first by a hash, so that few comparisons
 * read a record.
 *
 * <p>A message expires with no change to the stream: lookups and counts take the time, and pass
 * over what has expired. So expiry needs no effect in the log. Each later XADD makes a {@link
 * #sweep}, which frees such messages.
 */
public final class IdempotencyState {
    /** The heap for a message's record and its slots in the two trees, apart from its strings. */
    public static final int MESSAGE_BYTES = 100;

    /** How many producers have messages that have not expired, and how many such messages. */
    public record TrackedCounts(int producers, int messages) {}

    private static final int OBJECT_BYTES = 96;
    private static final int ARRIVAL = StreamRecords.ID_WIDTH;
    private static final int PRODUCER_LENGTH = ARRIVAL + 1;
    private static final int PRODUCER_AT = (PRODUCER_LENGTH + 1) * Long.BYTES;
    private static final int SWEPT_AT_ONCE = 128;

    private CountedBTree byName;
    private CountedBTree byArrival;
    private CopyOnWriteToken token;
    private IdempotencyLimits limits;
    private long recordBytes;
    private long arrivals;
    private long added;
    private long duplicates;
    private int sweepRank;

    public IdempotencyState(CopyOnWriteToken token, IdempotencyLimits limits) {
        this.token = token;
        this.limits = limits;
        byName = new CountedBTree(token, true);
        byArrival = new CountedBTree(token, true);
    }

    public IdempotencyState fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        token = originalToken;
        IdempotencyState copy = new IdempotencyState(forkToken, limits);
        copy.byName = StreamRecords.fork(byName, originalToken, forkToken);
        copy.byArrival = StreamRecords.fork(byArrival, originalToken, forkToken);
        copy.recordBytes = recordBytes;
        copy.arrivals = arrivals;
        copy.added = added;
        copy.duplicates = duplicates;
        copy.sweepRank = sweepRank;
        return copy;
    }

    public long heapBytes() {
        return OBJECT_BYTES + byName.heapBytes() + byArrival.heapBytes() + recordBytes;
    }

    public IdempotencyLimits limits() {
        return limits;
    }

    /** Returns how many messages were ever remembered. */
    public long added() {
        return added;
    }

    /** Returns how many duplicates were ever dropped. */
    public long duplicates() {
        return duplicates;
    }

    /** Returns whether it holds no message, not even one that has expired. */
    public boolean isEmpty() {
        return byName.size() == 0;
    }

    /** Returns whether it is what Redis stores for a stream that never had a producer. */
    public boolean isBlank() {
        return isEmpty()
                && added == 0
                && duplicates == 0
                && limits.equals(IdempotencyLimits.DEFAULT);
    }

    /**
     * Returns the entry that was added for a message, or null if that is unknown or has expired.
     */
    public @Nullable StreamId find(Bytes producer, Bytes name, long now) {
        byte[] record = StreamRecords.find(byName, probe(producer, name));
        return record == null || hasExpired(record, now) ? null : StreamRecords.id(record);
    }

    public TrackedCounts tracked(long now) {
        int producers = 0;
        int messages = 0;
        for (int rank = 0; rank < byArrival.size(); ) {
            BTreeCursor its = messagesFrom(rank);
            rank += its.remaining();
            while (its.remaining() > 0 && hasExpired(its.record(), now)) {
                its.advance();
            }
            producers += its.remaining() > 0 ? 1 : 0;
            messages += its.remaining();
        }
        return new TrackedCounts(producers, messages);
    }

    /** Returns the producers that have any message, expired or not. */
    public List<Bytes> producers() {
        List<Bytes> producers = new ArrayList<>();
        for (int rank = 0; rank < byArrival.size(); ) {
            BTreeCursor its = messagesFrom(rank);
            producers.add(producerOf(its.record()));
            rank += its.remaining();
        }
        return producers;
    }

    /** Returns a producer's messages, expired or not, the oldest first. */
    public List<IdempotentMessage> messagesOf(Bytes producer) {
        List<IdempotentMessage> messages = new ArrayList<>();
        for (BTreeCursor its = walk(producer); its.remaining() > 0; its.advance()) {
            byte[] record = its.record();
            messages.add(new IdempotentMessage(producer, nameOf(record), StreamRecords.id(record)));
        }
        return messages;
    }

    /**
     * Remembers a message in place of any with its name, and drops its producer's oldest if need
     * be.
     */
    public void remember(IdempotentMessage message) {
        Bytes producer = message.producer();
        TreeProbe place = probe(producer, message.name());
        byte[] old = StreamRecords.find(byName, place);
        if (old != null) {
            remove(old);
        }
        byte[] record = new byte[PRODUCER_AT + producer.length() + message.name().length()];
        StreamRecords.setId(record, message.id());
        StreamRecords.set(record, ARRIVAL, arrivals);
        StreamRecords.set(record, PRODUCER_LENGTH, producer.length());
        producer.copyTo(record, PRODUCER_AT);
        message.name().copyTo(record, PRODUCER_AT + producer.length());
        byName.put(place, 0, record);
        byArrival.put(probe(producer, arrivals++), 0, record);
        recordBytes += ArraySizes.heapBytes(record.length);
        added++;
        BTreeCursor its = walk(producer);
        if (its.remaining() > limits.maxSize()) {
            remove(its.record());
        }
    }

    /**
     * Goes on through the messages in a circle, and removes expired ones until it meets another.
     */
    public void sweep(long now) {
        for (int step = 0; step < SWEPT_AT_ONCE && !isEmpty(); step++) {
            sweepRank %= byArrival.size();
            byte[] record = StreamRecords.at(byArrival, sweepRank);
            if (!hasExpired(record, now)) {
                sweepRank++;
                return;
            }
            remove(record);
        }
    }

    /** Changes the limits and, as Redis does, forgets every message. */
    public void reset(IdempotencyLimits newLimits) {
        limits = newLimits;
        token.discardedBytes += heapBytes();
        byName = new CountedBTree(token, true);
        byArrival = new CountedBTree(token, true);
        recordBytes = 0;
    }

    public void countDuplicate() {
        duplicates++;
    }

    public void setCounters(long added, long duplicates) {
        this.added = added;
        this.duplicates = duplicates;
    }

    private boolean hasExpired(byte[] record, long now) {
        long millis = StreamRecords.id(record).millis();
        return millis >= 0 && millis <= now - 1000L * limits.durationSeconds();
    }

    private void remove(byte[] record) {
        Bytes producer = producerOf(record);
        byName.remove(probe(producer, nameOf(record)));
        byArrival.remove(probe(producer, StreamRecords.get(record, ARRIVAL)));
        recordBytes -= ArraySizes.heapBytes(record.length);
        token.discardedBytes += ArraySizes.heapBytes(record.length);
    }

    /** Returns the messages of the producer whose first is at a rank. */
    private BTreeCursor messagesFrom(int rank) {
        return walk(producerOf(StreamRecords.at(byArrival, rank)));
    }

    private BTreeCursor walk(Bytes producer) {
        return StreamRecords.between(
                byArrival, probe(producer, 0), probe(producer, Long.MAX_VALUE));
    }

    private static int nameOffset(byte[] record) {
        return PRODUCER_AT + (int) StreamRecords.get(record, PRODUCER_LENGTH);
    }

    private static Bytes producerOf(byte[] record) {
        return new Bytes(record, PRODUCER_AT, nameOffset(record) - PRODUCER_AT);
    }

    private static Bytes nameOf(byte[] record) {
        return new Bytes(record, nameOffset(record), record.length - nameOffset(record));
    }

    private static int compareProducer(byte[] record, Bytes producer) {
        return producer.matches(record, PRODUCER_AT, nameOffset(record) - PRODUCER_AT)
                ? 0
                : producerOf(record).compareTo(producer);
    }

    private static TreeProbe probe(Bytes producer, Bytes name) {
        return new TreeProbe(
                ((long) producer.hashCode() << Integer.SIZE) + name.hashCode(),
                (node, index) -> {
                    int order = compareProducer(node.record(index), producer);
                    return order != 0 ? order : nameOf(node.record(index)).compareTo(name);
                });
    }

    private static TreeProbe probe(Bytes producer, long arrival) {
        return new TreeProbe(
                producer.hashCode(),
                (node, index) -> {
                    int order = compareProducer(node.record(index), producer);
                    return order != 0
                            ? order
                            : Long.compare(StreamRecords.get(node.record(index), ARRIVAL), arrival);
                });
    }
}
