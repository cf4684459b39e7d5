package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;
import static dev.olivine.storage.Segment.NEVER;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The keys of one database in one shard, under that shard's lock.
 *
 * <p>Each key has a position: the top bits of its hash. Positions never change, whatever splits or
 * merges, so a position serves as a cursor that SCAN, the pruner and a snapshot can put down and
 * pick up again without missing a key.
 */
final class Table {
    static final int POSITION_BITS = 29;

    /** The position after the last. */
    static final int END = 1 << POSITION_BITS;

    /** Caps a deadline in {@link #deadlineSumSeconds}, which then cannot overflow. */
    private static final long FAR_FUTURE_SECONDS = 1L << 33;

    private static final int DUE_PER_SAMPLE = 128;
    private static final int SEGMENTS_PER_SAMPLE = 64;

    private final Directory directory = new Directory();
    private int size;
    private long entryBytes;
    private int expiring;
    private long deadlineSumSeconds;

    /** No key has a deadline before this. */
    private long earliest = NEVER;

    private int pruneAt;

    /** What {@link #earliest} will be when the pruner's pass reaches the end. */
    private long earliestAfterPass = NEVER;

    private boolean parity;
    private @Nullable Capture capture;

    int size() {
        return size;
    }

    int expiring() {
        return expiring;
    }

    long deadlineSumSeconds() {
        return deadlineSumSeconds;
    }

    long heapBytes() {
        return entryBytes + directory.heapBytes();
    }

    byte @Nullable [] find(Key key) {
        Segment segment = directory.at(key.position());
        int slot = segment.find(key);
        return slot < 0 ? null : segment.entry(slot);
    }

    /** For the {@link Prefetcher}, which holds no lock. */
    @Nullable Segment guessSegment(int position) {
        return directory.guess(position);
    }

    void put(Key key, Bytes value, long deadline) {
        Segment segment = directory.at(key.position());
        int slot = segment.find(key);
        if (slot < 0) {
            add(key, Packed.of(key, value, deadline));
            return;
        }
        byte[] old = segment.entry(slot);
        if (Packed.valueLength(old) == value.length() && Packed.canHold(old, deadline)) {
            beforeEdit(segment, slot);
            value.copyTo(old, Packed.valueOffset(old));
            editDeadline(segment, slot, deadline);
        } else {
            replace(segment, slot, Packed.of(key, value, deadline));
        }
    }

    /** Writes into a value at an offset, padding with zeros, and returns the new length. */
    int patch(Key key, int offset, Bytes patch) {
        int end = offset + patch.length();
        Segment segment = directory.at(key.position());
        int slot = segment.find(key);
        byte[] packed;
        if (slot < 0) {
            packed = Packed.blank(key, end, 0, NO_DEADLINE);
            add(key, packed);
        } else if (end <= Packed.valueRoom(segment.entry(slot))) {
            beforeEdit(segment, slot);
            packed = segment.entry(slot);
            Packed.extendValue(packed, end);
        } else {
            Entry old = new Entry(segment.entry(slot));
            // Room in proportion to the length keeps a run of appends linear.
            packed = Packed.blank(key, end, end / 4, old.deadline());
            old.value().copyTo(packed, Packed.valueOffset(packed));
            replace(segment, slot, packed);
        }
        patch.copyTo(packed, Packed.valueOffset(packed) + offset);
        return Packed.valueLength(packed);
    }

    /** The bytes that {@link #patch} allocates to write up to {@code end}. */
    static long patchCost(byte @Nullable [] packed, int end) {
        return packed == null ? end : end <= Packed.valueRoom(packed) ? 0 : end + end / 4L;
    }

    /** Changes the deadline of a key that is here. */
    void setDeadline(Key key, long deadline) {
        Segment segment = directory.at(key.position());
        int slot = segment.find(key);
        byte[] old = segment.entry(slot);
        if (Packed.canHold(old, deadline)) {
            beforeEdit(segment, slot);
            editDeadline(segment, slot, deadline);
        } else {
            replace(segment, slot, Packed.of(key, new Entry(old).value(), deadline));
        }
    }

    /** Removes a key that is here. */
    void remove(Key key) {
        Segment segment = directory.at(key.position());
        int slot = segment.find(key);
        retire(segment, slot);
        segment.remove(slot);
        size--;
        directory.shrinkAt(key.position());
    }

    /** Visits about {@code slots} slots from a position on, and returns where to go on from. */
    int visit(int from, int slots, Segment.Visitor visitor) {
        return directory.at(from).visit(from, slots, visitor);
    }

    /** Draws an entry from a table that has one. */
    byte[] random(RandomGenerator random) {
        while (true) {
            Segment segment = directory.at(random.nextInt(END));
            int slot = random.nextInt(segment.slots());
            if (segment.isOccupied(slot)) {
                return segment.entry(slot);
            }
        }
    }

    /** False only if no key is due. */
    boolean mayHaveDue(long now) {
        return earliest < now;
    }

    /** Draws the next sample of due entries. The caller must remove them all. */
    void sampleDue(long now, List<byte[]> due) {
        if (pruneAt == 0) {
            earliestAfterPass = NEVER;
        }
        for (int i = 0; i < SEGMENTS_PER_SAMPLE && due.size() < DUE_PER_SAMPLE; i++) {
            Segment segment = directory.at(pruneAt);
            segment.collectDue(now, due);
            earliestAfterPass = Math.min(earliestAfterPass, segment.earliest());
            pruneAt = (pruneAt & -segment.span()) + segment.span();
            if (pruneAt == END) {
                earliest = earliestAfterPass;
                pruneAt = 0;
                return;
            }
        }
    }

    /** Makes every entry owed to a capture, at a stroke. */
    void startCapture(Capture capture) {
        this.capture = capture;
        parity = !parity;
    }

    /** Ends a capture to which nothing is owed any more. */
    void endCapture() {
        capture = null;
    }

    /** Tells a running capture that this table has left the keyspace, and lives on only for it. */
    void discard() {
        if (capture != null) {
            capture.retainTable();
        }
    }

    /** Whether an entry was owed to the running capture. It no longer is. */
    boolean settle(Segment segment, int slot) {
        boolean owed = segment.parity(slot) != parity;
        if (owed) {
            segment.flipParity(slot);
        }
        return owed;
    }

    private void add(Key key, byte[] packed) {
        directory.withRoomAt(key.position()).add(key.position(), packed, parity);
        size++;
        count(packed);
    }

    private void replace(Segment segment, int slot, byte[] packed) {
        retire(segment, slot);
        segment.replace(slot, packed);
        segment.noteDeadline(slot, Packed.deadline(packed));
        count(packed);
    }

    private void beforeEdit(Segment segment, int slot) {
        if (capture != null && settle(segment, slot)) {
            capture.handOver(segment.entry(slot).clone());
        }
    }

    /** Takes leave of an entry that is about to be replaced or removed. */
    private void retire(Segment segment, int slot) {
        byte[] old = segment.entry(slot);
        if (capture != null && settle(segment, slot)) {
            capture.handOver(old);
        }
        entryBytes -= Packed.heapBytes(old);
        forgetDeadline(Packed.deadline(old));
    }

    private void editDeadline(Segment segment, int slot, long deadline) {
        byte[] packed = segment.entry(slot);
        if (Packed.deadline(packed) != deadline) {
            forgetDeadline(Packed.deadline(packed));
            Packed.setDeadline(packed, deadline);
            segment.noteDeadline(slot, deadline);
            countDeadline(deadline);
        }
    }

    private void count(byte[] packed) {
        entryBytes += Packed.heapBytes(packed);
        countDeadline(Packed.deadline(packed));
    }

    private void countDeadline(long deadline) {
        if (deadline != NO_DEADLINE) {
            expiring++;
            deadlineSumSeconds += cappedSeconds(deadline);
            earliest = Math.min(earliest, deadline);
            earliestAfterPass = Math.min(earliestAfterPass, deadline);
        }
    }

    private void forgetDeadline(long deadline) {
        if (deadline != NO_DEADLINE) {
            expiring--;
            deadlineSumSeconds -= cappedSeconds(deadline);
        }
    }

    private static long cappedSeconds(long deadline) {
        return Math.min(Math.ceilDiv(deadline, 1000), FAR_FUTURE_SECONDS);
    }
}
