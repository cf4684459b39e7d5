package dev.olivine.storage;

import dev.olivine.storage.Ordering.Probe;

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

    private static final int READER = Records.ID_WIDTH;
    private static final int TIME = READER + 1;
    private static final int DELIVERIES = TIME + 1;
    private static final int SWEPT_AT_ONCE = 128;

    private static final Ordering BY_READER =
            Records.orderedBy(record -> probe(Records.get(record, READER), Records.id(record)));

    private final Tree byId;
    private final Tree byReader;
    private final SequencedSet<Long> goneReaders = new LinkedHashSet<>();
    private Owner owner;
    private int stored;
    private int abandoned;

    PendingList(Owner owner) {
        this(owner, new Tree(Records.BY_ID, owner), new Tree(BY_READER, owner));
    }

    private PendingList(Owner owner, Tree byId, Tree byReader) {
        this.owner = owner;
        this.byId = byId;
        this.byReader = byReader;
    }

    PendingList fork(Owner keeper, Owner taker) {
        owner = keeper;
        PendingList copy =
                new PendingList(
                        taker,
                        Records.fork(byId, keeper, taker),
                        Records.fork(byReader, keeper, taker));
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
        return 2L * Records.TREE_BYTES + (long) stored * ENTRY_BYTES;
    }

    @Nullable Pending find(StreamId id) {
        byte[] record = Records.find(byId, Records.probe(id));
        return record == null || isAbandoned(record) ? null : decode(record);
    }

    Iterator<Pending> range(StreamId low, StreamId high) {
        return visible(Records.between(byId, Records.probe(low), Records.probe(high)));
    }

    Iterator<Pending> range(long reader, StreamId low, StreamId high) {
        return visible(walk(reader, low, high));
    }

    Iterator<Pending> backwards() {
        return visible(new Walk(byId.root(), 0, stored, true));
    }

    /** The ID so many records on from another, abandoned ones too, or null if there are fewer. */
    @Nullable StreamId ahead(StreamId from, long records) {
        long rank = byId.root().rank(Records.probe(from)) + records;
        return rank < stored ? Records.id(Records.at(byId, (int) rank)) : null;
    }

    /** Adds an entry, or puts it in place of the one with its ID. */
    void put(Pending entry) {
        byte[] old = Records.find(byId, Records.probe(entry.id()));
        if (old != null) {
            release(old);
        }
        byte[] record = new byte[(DELIVERIES + 1) * Long.BYTES];
        Records.setId(record, entry.id());
        Records.set(record, READER, entry.reader());
        Records.set(record, TIME, entry.deliveredMillis());
        Records.set(record, DELIVERIES, entry.deliveries());
        byId.put(record);
        byReader.put(record);
        stored++;
    }

    void remove(StreamId id) {
        byte[] record = Records.find(byId, Records.probe(id));
        if (record != null) {
            byId.remove(Records.probe(id));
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
            Walk left = walk(goneReaders.getLast(), StreamId.MIN, StreamId.MAX);
            if (left.remaining() == 0) {
                goneReaders.removeLast();
            } else {
                remove(Records.id(left.current()));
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
        return abandoned > 0 && goneReaders.contains(Records.get(record, READER));
    }

    private Walk walk(long reader, StreamId low, StreamId high) {
        return Records.between(byReader, probe(reader, low), probe(reader, high));
    }

    private Iterator<Pending> visible(Walk walk) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                while (walk.remaining() > 0 && isAbandoned(walk.current())) {
                    walk.advance();
                }
                return walk.remaining() > 0;
            }

            @Override
            public Pending next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Pending entry = decode(walk.current());
                walk.advance();
                return entry;
            }
        };
    }

    private static Pending decode(byte[] record) {
        return new Pending(
                Records.id(record),
                Records.get(record, READER),
                Records.get(record, TIME),
                Records.get(record, DELIVERIES));
    }

    private static Probe probe(long reader, StreamId id) {
        Probe place = Records.probe(id);
        return record -> {
            int order = Long.compare(Records.get(record, READER), reader);
            return order != 0 ? order : place.compare(record);
        };
    }
}
