package dev.olivine.storage.value;

import dev.olivine.storage.StreamId;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.CountedBTree;
import dev.olivine.storage.table.EntryComparator;
import dev.olivine.storage.table.EntryComparator.Probe;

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
final class PendingList {
    /** A record's array, and its places in the trees. */
    static final int ENTRY_BYTES = 76;

    private static final int READER = StreamRecords.ID_WIDTH;
    private static final int TIME = READER + 1;
    private static final int DELIVERIES = TIME + 1;
    private static final int SWEPT_AT_ONCE = 128;

    private static final EntryComparator BY_READER =
            StreamRecords.orderedBy(
                    record -> probe(StreamRecords.get(record, READER), StreamRecords.id(record)));

    private final CountedBTree byId;
    private final CountedBTree byReader;
    private final SequencedSet<Long> goneReaders = new LinkedHashSet<>();
    private CopyOnWriteToken owner;
    private int stored;
    private int abandoned;

    PendingList(CopyOnWriteToken owner) {
        this(
                owner,
                new CountedBTree(StreamRecords.BY_ID, owner),
                new CountedBTree(BY_READER, owner));
    }

    private PendingList(CopyOnWriteToken owner, CountedBTree byId, CountedBTree byReader) {
        this.owner = owner;
        this.byId = byId;
        this.byReader = byReader;
    }

    PendingList fork(CopyOnWriteToken keeper, CopyOnWriteToken taker) {
        owner = keeper;
        PendingList copy =
                new PendingList(
                        taker,
                        StreamRecords.fork(byId, keeper, taker),
                        StreamRecords.fork(byReader, keeper, taker));
        copy.goneReaders.addAll(goneReaders);
        copy.stored = stored;
        copy.abandoned = abandoned;
        return copy;
    }

    int size() {
        return stored - abandoned;
    }

    int sizeOf(long reader) {
        return walk(reader, StreamId.MIN, StreamId.MAX).remaining();
    }

    long heapBytes() {
        return 2L * StreamRecords.TREE_BYTES + (long) stored * ENTRY_BYTES;
    }

    @Nullable PendingEntry find(StreamId id) {
        byte[] record = StreamRecords.find(byId, StreamRecords.probe(id));
        return record == null || isAbandoned(record) ? null : decode(record);
    }

    Iterator<PendingEntry> range(StreamId low, StreamId high) {
        return visible(
                StreamRecords.between(byId, StreamRecords.probe(low), StreamRecords.probe(high)));
    }

    Iterator<PendingEntry> range(long reader, StreamId low, StreamId high) {
        return visible(walk(reader, low, high));
    }

    Iterator<PendingEntry> backwards() {
        return visible(new BTreeCursor(byId.root(), 0, stored, true));
    }

    /** The ID so many records on from another, abandoned ones too, or null if there are fewer. */
    @Nullable StreamId ahead(StreamId from, long records) {
        long rank = byId.root().rank(StreamRecords.probe(from)) + records;
        return rank < stored ? StreamRecords.id(StreamRecords.at(byId, (int) rank)) : null;
    }

    /** Adds an entry, or puts it in place of the one with its ID. */
    void put(PendingEntry entry) {
        byte[] old = StreamRecords.find(byId, StreamRecords.probe(entry.id()));
        if (old != null) {
            release(old);
        }
        byte[] record = new byte[(DELIVERIES + 1) * Long.BYTES];
        StreamRecords.setId(record, entry.id());
        StreamRecords.set(record, READER, entry.reader());
        StreamRecords.set(record, TIME, entry.deliveredMillis());
        StreamRecords.set(record, DELIVERIES, entry.deliveries());
        byId.put(record);
        byReader.put(record);
        stored++;
    }

    void remove(StreamId id) {
        byte[] record = StreamRecords.find(byId, StreamRecords.probe(id));
        if (record != null) {
            byId.remove(StreamRecords.probe(id));
            release(record);
        }
    }

    void abandon(long reader) {
        abandoned += sizeOf(reader);
        goneReaders.add(reader);
    }

    /** Removes a few of the abandoned entries. */
    void sweep() {
        for (int step = 0; step < SWEPT_AT_ONCE && !goneReaders.isEmpty(); step++) {
            BTreeCursor left = walk(goneReaders.getLast(), StreamId.MIN, StreamId.MAX);
            if (left.remaining() == 0) {
                goneReaders.removeLast();
            } else {
                remove(StreamRecords.id(left.current()));
            }
        }
    }

    private void release(byte[] record) {
        byReader.remove(BY_READER.probeFor(record));
        abandoned -= isAbandoned(record) ? 1 : 0;
        stored--;
        owner.shedBytes += ENTRY_BYTES;
    }

    private boolean isAbandoned(byte[] record) {
        return abandoned > 0 && goneReaders.contains(StreamRecords.get(record, READER));
    }

    private BTreeCursor walk(long reader, StreamId low, StreamId high) {
        return StreamRecords.between(byReader, probe(reader, low), probe(reader, high));
    }

    private Iterator<PendingEntry> visible(BTreeCursor walk) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                while (walk.remaining() > 0 && isAbandoned(walk.current())) {
                    walk.advance();
                }
                return walk.remaining() > 0;
            }

            @Override
            public PendingEntry next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                PendingEntry entry = decode(walk.current());
                walk.advance();
                return entry;
            }
        };
    }

    private static PendingEntry decode(byte[] record) {
        return new PendingEntry(
                StreamRecords.id(record),
                StreamRecords.get(record, READER),
                StreamRecords.get(record, TIME),
                StreamRecords.get(record, DELIVERIES));
    }

    private static Probe probe(long reader, StreamId id) {
        Probe place = StreamRecords.probe(id);
        return record -> {
            int order = Long.compare(StreamRecords.get(record, READER), reader);
            return order != 0 ? order : place.compare(record);
        };
    }
}
