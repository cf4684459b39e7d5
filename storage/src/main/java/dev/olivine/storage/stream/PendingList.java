package dev.olivine.storage.stream;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.TreeProbe;

import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.NoSuchElementException;
import java.util.SequencedSet;

/**
 * The pending entries of one group, in two trees that share their records: by ID, and by consumer
 * and ID.
 *
 * <p>A deleted consumer's entries lie anywhere in the first, and may be millions. So they are only
 * <em>abandoned</em>: hidden at once, and removed by a {@link #sweep} with each later change.
 */
public final class PendingList {
    /** The heap for a record's array and its slots in the two trees. */
    public static final int ENTRY_BYTES = 100;

    private static final int CONSUMER = StreamRecords.ID_WIDTH;
    private static final int TIME = CONSUMER + 1;
    private static final int DELIVERIES = TIME + 1;
    private static final int RECORD_BYTES = 16 + (DELIVERIES + 1) * Long.BYTES;
    private static final int SWEPT_AT_ONCE = 128;

    private final CountedBTree byId;
    private final CountedBTree byConsumer;
    private final SequencedSet<Long> deletedConsumers = new LinkedHashSet<>();
    private CopyOnWriteToken token;
    private int stored;
    private int abandoned;

    PendingList(CopyOnWriteToken token) {
        this(token, new CountedBTree(token, true), new CountedBTree(token, true));
    }

    private PendingList(CopyOnWriteToken token, CountedBTree byId, CountedBTree byConsumer) {
        this.token = token;
        this.byId = byId;
        this.byConsumer = byConsumer;
    }

    PendingList fork(CopyOnWriteToken originalToken, CopyOnWriteToken forkToken) {
        token = originalToken;
        PendingList copy =
                new PendingList(
                        forkToken,
                        StreamRecords.fork(byId, originalToken, forkToken),
                        StreamRecords.fork(byConsumer, originalToken, forkToken));
        copy.deletedConsumers.addAll(deletedConsumers);
        copy.stored = stored;
        copy.abandoned = abandoned;
        return copy;
    }

    public int size() {
        return stored - abandoned;
    }

    public int sizeOf(long consumer) {
        return walk(consumer, StreamId.MIN, StreamId.MAX).remaining();
    }

    long heapBytes() {
        return byId.heapBytes() + byConsumer.heapBytes() + (long) stored * RECORD_BYTES;
    }

    public @Nullable PendingEntry find(StreamId id) {
        byte[] record = StreamRecords.find(byId, probe(id));
        return record == null || isAbandoned(record) ? null : decode(record);
    }

    public Iterator<PendingEntry> range(StreamId low, StreamId high) {
        return visible(StreamRecords.between(byId, probe(low), probe(high)));
    }

    public Iterator<PendingEntry> range(long consumer, StreamId low, StreamId high) {
        return visible(walk(consumer, low, high));
    }

    public Iterator<PendingEntry> backwards() {
        return visible(new BTreeCursor(byId.root(), 0, stored, true));
    }

    /**
     * Returns the ID that many records further on, counting abandoned ones, or null if there are
     * fewer.
     */
    public @Nullable StreamId ahead(StreamId from, long records) {
        long rank = byId.root().rank(probe(from)) + records;
        return rank < stored ? StreamRecords.id(StreamRecords.at(byId, (int) rank)) : null;
    }

    /** Adds an entry, or puts it in place of the one with its ID. */
    public void put(PendingEntry entry) {
        byte[] old = StreamRecords.find(byId, probe(entry.id()));
        // If the consumer is the same, the new record takes the old one's place in both trees.
        boolean keepsPlaces = old != null && StreamRecords.get(old, CONSUMER) == entry.consumer();
        if (keepsPlaces) {
            token.discardedBytes += ENTRY_BYTES;
        } else if (old != null) {
            release(old);
        }
        byte[] record = new byte[(DELIVERIES + 1) * Long.BYTES];
        StreamRecords.setId(record, entry.id());
        StreamRecords.set(record, CONSUMER, entry.consumer());
        StreamRecords.set(record, TIME, entry.deliveredMillis());
        StreamRecords.set(record, DELIVERIES, entry.deliveries());
        byId.put(probe(entry.id()), 0, record);
        byConsumer.put(probe(entry.consumer(), entry.id()), 0, record);
        stored += keepsPlaces ? 0 : 1;
    }

    public void remove(StreamId id) {
        byte[] record = StreamRecords.find(byId, probe(id));
        if (record != null) {
            byId.remove(probe(id));
            release(record);
        }
    }

    public void abandon(long consumer) {
        abandoned += sizeOf(consumer);
        deletedConsumers.add(consumer);
    }

    /** Removes a few of the abandoned entries. */
    public void sweep() {
        for (int step = 0; step < SWEPT_AT_ONCE && !deletedConsumers.isEmpty(); step++) {
            BTreeCursor left = walk(deletedConsumers.getLast(), StreamId.MIN, StreamId.MAX);
            if (left.remaining() == 0) {
                deletedConsumers.removeLast();
            } else {
                remove(StreamRecords.id(left.record()));
            }
        }
    }

    private void release(byte[] record) {
        byConsumer.remove(probe(StreamRecords.get(record, CONSUMER), StreamRecords.id(record)));
        abandoned -= isAbandoned(record) ? 1 : 0;
        stored--;
        token.discardedBytes += ENTRY_BYTES;
    }

    private boolean isAbandoned(byte[] record) {
        return abandoned > 0 && deletedConsumers.contains(StreamRecords.get(record, CONSUMER));
    }

    private BTreeCursor walk(long consumer, StreamId low, StreamId high) {
        return StreamRecords.between(byConsumer, probe(consumer, low), probe(consumer, high));
    }

    private Iterator<PendingEntry> visible(BTreeCursor walk) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                while (walk.remaining() > 0 && isAbandoned(walk.record())) {
                    walk.advance();
                }
                return walk.remaining() > 0;
            }

            @Override
            public PendingEntry next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                PendingEntry entry = decode(walk.record());
                walk.advance();
                return entry;
            }
        };
    }

    private static PendingEntry decode(byte[] record) {
        return new PendingEntry(
                StreamRecords.id(record),
                StreamRecords.get(record, CONSUMER),
                StreamRecords.get(record, TIME),
                StreamRecords.get(record, DELIVERIES));
    }

    /** The tree holds the milliseconds, so most comparisons read no record. */
    private static TreeProbe probe(StreamId id) {
        return new TreeProbe(id.millis() + Long.MIN_VALUE, StreamRecords.probe(id).ties());
    }

    private static TreeProbe probe(long consumer, StreamId id) {
        return new TreeProbe(consumer, StreamRecords.probe(id).ties());
    }
}
