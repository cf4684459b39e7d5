package dev.olivine.storage;

import dev.olivine.storage.Ordering.Probe;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The consumers of one group, by name and by number. A record is three numbers and the name. */
final class Readers {
    private static final int NUMBER = 0;
    private static final int SEEN = 1;
    private static final int ACTIVE = 2;
    private static final int NAME_AT = 3 * Long.BYTES;

    /** Its array's header, and its places in the trees. */
    private static final int RECORD_OVERHEAD_BYTES = 40;

    private static final Ordering BY_NAME = Records.orderedBy(record -> probe(nameOf(record)));
    private static final Ordering BY_NUMBER =
            Records.orderedBy(record -> probe(Records.get(record, NUMBER)));

    private final Tree byName;
    private final Tree byNumber;
    private Owner owner;
    private long numbersUsed;
    private long recordBytes;

    Readers(Owner owner) {
        this(owner, new Tree(BY_NAME, owner), new Tree(BY_NUMBER, owner));
    }

    private Readers(Owner owner, Tree byName, Tree byNumber) {
        this.owner = owner;
        this.byName = byName;
        this.byNumber = byNumber;
    }

    Readers fork(Owner keeper, Owner taker) {
        owner = keeper;
        Readers copy =
                new Readers(
                        taker,
                        Records.fork(byName, keeper, taker),
                        Records.fork(byNumber, keeper, taker));
        copy.numbersUsed = numbersUsed;
        copy.recordBytes = recordBytes;
        return copy;
    }

    int size() {
        return byName.root().size();
    }

    long heapBytes() {
        return 2L * Records.TREE_BYTES + recordBytes;
    }

    @Nullable Reader named(Bytes name) {
        byte[] record = Records.find(byName, probe(name));
        return record == null ? null : decode(record);
    }

    Reader numbered(long number) {
        return decode(Objects.requireNonNull(Records.find(byNumber, probe(number))));
    }

    /** In the order of their names. */
    Reader get(int rank) {
        return decode(Records.at(byName, rank));
    }

    /** Adds a consumer, or changes its times. */
    Reader put(Bytes name, long seenMillis, long activeMillis) {
        byte[] old = Records.find(byName, probe(name));
        byte[] record = new byte[NAME_AT + name.length()];
        Records.set(record, NUMBER, old == null ? numbersUsed++ : Records.get(old, NUMBER));
        Records.set(record, SEEN, seenMillis);
        Records.set(record, ACTIVE, activeMillis);
        name.copyTo(record, NAME_AT);
        byName.put(record);
        byNumber.put(record);
        if (old == null) {
            recordBytes += bytesOf(name);
        } else {
            owner.shedBytes += bytesOf(name);
        }
        return decode(record);
    }

    void remove(Reader reader) {
        byName.remove(probe(reader.name()));
        byNumber.remove(probe(reader.number()));
        recordBytes -= bytesOf(reader.name());
        owner.shedBytes += bytesOf(reader.name());
    }

    private static long bytesOf(Bytes name) {
        return (long) RECORD_OVERHEAD_BYTES + NAME_AT + name.length();
    }

    private static Reader decode(byte[] record) {
        return new Reader(
                nameOf(record),
                Records.get(record, NUMBER),
                Records.get(record, SEEN),
                Records.get(record, ACTIVE));
    }

    private static Bytes nameOf(byte[] record) {
        return new Bytes(record, NAME_AT, record.length - NAME_AT);
    }

    private static Probe probe(Bytes name) {
        return record -> nameOf(record).compareTo(name);
    }

    private static Probe probe(long number) {
        return record -> Long.compare(Records.get(record, NUMBER), number);
    }
}
