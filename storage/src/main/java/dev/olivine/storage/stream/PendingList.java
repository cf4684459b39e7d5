package dev.olivine.storage.stream;

import static dev.olivine.storage.stream.PendingRecords.RECORD_BYTES;
import static dev.olivine.storage.stream.PendingRecords.consumerOf;
import static dev.olivine.storage.stream.PendingRecords.decode;
import static dev.olivine.storage.stream.PendingRecords.encode;
import static dev.olivine.storage.stream.PendingRecords.isReleased;
import static dev.olivine.storage.stream.PendingRecords.probe;
import static dev.olivine.storage.stream.PendingRecords.timeProbe;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.BTreeNode;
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
 *
 * <p>A released entry has a negative number of its own in place of a consumer's, so the second tree
 * begins with those entries, in the order of their release.
 *
 * <p>A third tree orders the others by time of delivery. Only XREADGROUP CLAIM needs it, so it is
 * built when that first asks. Deliveries within a millisecond are ordered by a serial number, which
 * the first tree holds beside each record.
 */
public final class PendingList {
    /** The heap for a record's array and its slots in the two trees. */
    public static final int ENTRY_BYTES = 100;

    /** The heap for an entry's slot in the tree by time. */
    public static final int TIME_INDEX_BYTES = 24;

    private static final int SWEPT_AT_ONCE = 128;

    private final CountedBTree byId;
    private final CountedBTree byConsumer;
    private final SequencedSet<Long> deletedConsumers = new LinkedHashSet<>();
    private CopyOnWriteToken token;
    private int stored;
    private int abandoned;
    private int released;
    private int nextSerial;
    private long nextReleaseNumber = Long.MIN_VALUE;
    private @Nullable CountedBTree byTime;

    /** Building {@link #byTime} is no edit, so its size is counted only with the next one. */
    private long countedTimeBytes;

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
        copy.released = released;
        copy.nextSerial = nextSerial;
        copy.nextReleaseNumber = nextReleaseNumber;
        copy.byTime = byTime == null ? null : StreamRecords.fork(byTime, originalToken, forkToken);
        copy.countedTimeBytes = countedTimeBytes;
        return copy;
    }

    public int size() {
        return stored - abandoned;
    }

    public int sizeOf(long consumer) {
        return walk(consumer, StreamId.MIN, StreamId.MAX).remaining();
    }

    public int releasedCount() {
        return released;
    }

    long heapBytes() {
        return countedTimeBytes
                + byId.heapBytes()
                + byConsumer.heapBytes()
                + (long) stored * RECORD_BYTES;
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

    /** Returns the released entries, in the order of their release. */
    public Iterator<PendingEntry> released() {
        return visible(new BTreeCursor(byConsumer.root(), 0, releasedCount(), false));
    }

    public boolean hasTimeIndex() {
        return byTime != null;
    }

    /** Returns the entries that consumers have, in the order of their latest delivery. */
    public Iterator<PendingEntry> longestIdleFirst() {
        if (byTime == null) {
            byTime = new CountedBTree(token, true);
            for (BTreeCursor all = new BTreeCursor(byId.root(), 0, stored, false);
                    all.remaining() > 0;
                    all.advance()) {
                indexByTime(all.record(), all.number());
            }
        }
        return visible(new BTreeCursor(byTime.root(), 0, byTime.size(), false));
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
        long consumer = entry.isReleased() ? nextReleaseNumber++ : entry.consumer();
        byte[] old = StreamRecords.find(byId, probe(entry.id()));
        // If the consumer is the same, the new record takes the old one's place in both trees.
        boolean keepsPlaces = old != null && consumerOf(old) == consumer;
        if (old != null) {
            unindexByTime(old);
            if (keepsPlaces) {
                token.discardedBytes += ENTRY_BYTES;
            } else {
                discard(old);
            }
        }
        byte[] record = encode(entry, consumer);
        byId.put(probe(entry.id()), nextSerial, record);
        byConsumer.put(probe(consumer, entry.id()), 0, record);
        indexByTime(record, nextSerial++);
        stored += keepsPlaces ? 0 : 1;
        released += entry.isReleased() ? 1 : 0;
        countTimeIndex();
    }

    public void remove(StreamId id) {
        byte[] record = StreamRecords.find(byId, probe(id));
        if (record != null) {
            unindexByTime(record);
            byId.remove(probe(id));
            discard(record);
            countTimeIndex();
        }
    }

    public void abandon(long consumer) {
        abandoned += sizeOf(consumer);
        deletedConsumers.add(consumer);
    }

    /** Removes a few of the abandoned entries, and counts a tree by time that is new. */
    public void sweep() {
        countTimeIndex();
        for (int step = 0; step < SWEPT_AT_ONCE && !deletedConsumers.isEmpty(); step++) {
            BTreeCursor left = walk(deletedConsumers.getLast(), StreamId.MIN, StreamId.MAX);
            if (left.remaining() == 0) {
                deletedConsumers.removeLast();
            } else {
                remove(StreamRecords.id(left.record()));
            }
        }
    }

    private void indexByTime(byte[] record, int serial) {
        if (byTime != null && !isReleased(record)) {
            byTime.put(timeProbe(record, serial), serial, record);
        }
    }

    /** The record must still be in {@link #byId}, which has its serial number. */
    private void unindexByTime(byte[] record) {
        if (byTime != null && !isReleased(record)) {
            TreeProbe place = probe(StreamRecords.id(record));
            BTreeNode leaf = byId.root().leafFor(place);
            byTime.remove(timeProbe(record, leaf.number(leaf.search(place))));
        }
    }

    private void countTimeIndex() {
        countedTimeBytes = byTime == null ? 0 : byTime.heapBytes();
    }

    private void discard(byte[] record) {
        byConsumer.remove(probe(consumerOf(record), StreamRecords.id(record)));
        abandoned -= isAbandoned(record) ? 1 : 0;
        released -= isReleased(record) ? 1 : 0;
        stored--;
        token.discardedBytes += ENTRY_BYTES;
    }

    private boolean isAbandoned(byte[] record) {
        return abandoned > 0 && deletedConsumers.contains(consumerOf(record));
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
}
