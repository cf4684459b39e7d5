package dev.olivine.storage;

import static dev.olivine.storage.Entry.NO_DEADLINE;

import org.jspecify.annotations.Nullable;

/**
 * The keys of one database in one shard, under that shard's lock.
 *
 * <p>Each key has a position: the top bits of its hash. Positions never change, whatever splits or
 * merges, so a position serves as a cursor that SCAN, the pruner and a snapshot can put down and
 * pick up again without missing a key.
 */
final class Table {
    static final int POSITION_BITS = 27;

    /** The position after the last. */
    static final int END = 1 << POSITION_BITS;

    final Directory directory = new Directory(new Owner());
    final Deadlines deadlines = new Deadlines(directory);

    /** Null unless values may leave memory. */
    final @Nullable Sweep sweep;

    private int size;
    private long entryBytes;
    private boolean parity;
    private @Nullable Capture capture;
    private @Nullable Order order;
    private @Nullable Bodies bodies;

    /** The database that this table was at the latest cut, or -1 if it is newer. */
    int databaseAtCut = -1;

    Table(boolean valuesOnDisk) {
        sweep = valuesOnDisk ? new Sweep() : null;
    }

    int size() {
        return size;
    }

    long heapBytes() {
        return entryBytes
                + directory.heapBytes()
                + (order == null ? 0 : order.heapBytes())
                + (bodies == null ? 0 : bodies.heapBytes());
    }

    Bodies bodies() {
        if (bodies == null) {
            bodies = new Bodies();
        }
        return bodies;
    }

    /** The body of an entry that is a large collection, or null. */
    @Nullable Paged bodyOf(byte[] packed) {
        return bodies != null && Packed.hasBody(packed) ? bodies.of(packed).body : null;
    }

    /** A hash that may have a field whose deadline is before a time, or null if none has. */
    @Nullable Key hashDueBefore(long time) {
        return bodies == null ? null : bodies.dueBefore(time);
    }

    boolean hasFieldDeadlines() {
        return bodies != null && bodies.withFieldDeadlines() > 0;
    }

    Segment segmentOf(Key key) {
        return directory.at(key.position());
    }

    byte @Nullable [] find(Key key) {
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        return slot < 0 ? null : segment.entry(slot);
    }

    /** For the {@link Prefetcher}, which holds no lock. */
    @Nullable Paged guessBody(byte[] packed) {
        Bodies seen = bodies;
        return seen == null ? null : seen.guess(Packed.bodyNumber(packed));
    }

    /** Whether a key has a string of some length, which {@link #put} may overwrite in place. */
    boolean holdsString(Key key, int length) {
        byte[] packed = find(key);
        return packed != null && Packed.isString(packed) && Packed.valueLength(packed) == length;
    }

    /** Stores a value that stays in memory, and returns its entry. */
    byte[] put(Key key, Bytes value, long deadline) {
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        if (slot < 0) {
            return add(key, Packed.of(key, value, deadline));
        }
        byte[] old = segment.entry(slot);
        if (Packed.valueLength(old) != value.length()
                || !Packed.isString(old)
                || !Packed.canHold(old, deadline)) {
            return replace(segment, slot, Packed.of(key, value, deadline));
        }
        byte[] packed = editable(segment, slot);
        value.copyTo(packed, Packed.valueOffset(packed));
        editDeadline(segment, slot, deadline);
        return packed;
    }

    /** Stores an entry that is ready made, and returns it. */
    byte[] put(Key key, byte[] packed) {
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        return slot < 0 ? add(key, packed) : replace(segment, slot, packed);
    }

    /** Stores a large collection, and returns its entry. */
    byte[] put(Key key, Type type, Paged body, long deadline) {
        return put(key, Packed.large(key, type, bodies().add(key, body).number, deadline));
    }

    /** Lets a large collection change, once a capture that is owed it has had a fork. */
    void releaseBody(Key key) {
        if (capture != null) {
            Segment segment = segmentOf(key);
            handOverCopy(segment, segment.find(key));
        }
    }

    /** Writes into a value at an offset, padding with zeros, and returns its entry. */
    byte[] patch(Key key, int offset, Bytes patch, ValueSupplier values) {
        int end = offset + patch.length();
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        byte[] packed;
        if (slot < 0) {
            packed = add(key, Packed.blank(key, end, 0, NO_DEADLINE));
        } else if (Packed.canPatch(segment.entry(slot), end)) {
            packed = editable(segment, slot);
            Packed.extendValue(packed, end);
        } else {
            Entry old = new Entry(segment.entry(slot), values);
            Bytes value = old.value();
            // Room in proportion to the length keeps a run of appends linear.
            packed = Packed.blank(key, Math.max(end, value.length()), end / 4, old.deadline());
            value.copyTo(packed, Packed.valueOffset(packed));
            replace(segment, slot, packed);
        }
        patch.copyTo(packed, Packed.valueOffset(packed) + offset);
        return packed;
    }

    /** The bytes that {@link #patch} allocates to write up to {@code end}. */
    long patchCost(Key key, int end) {
        byte[] packed = find(key);
        if (packed == null) {
            return end;
        }
        return Packed.canPatch(packed, end)
                ? editCost(key)
                : Math.max(end, Packed.valueLength(packed)) + end / 4L;
    }

    /** The bytes that an edit in place would copy first, for a snapshot or a view. */
    long editCost(Key key) {
        if (capture == null && order == null) {
            return 0;
        }
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        if (slot < 0) {
            return 0;
        }
        byte[] packed = segment.entry(slot);
        boolean owed = capture != null && segment.parity(slot) != parity;
        return (owed ? Packed.heapBytes(packed) : 0)
                + (order != null && order.shares(packed) ? Packed.heapBytes(packed) : 0);
    }

    /** Changes the deadline of a key that is here. */
    void setDeadline(Key key, long deadline) {
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        byte[] old = segment.entry(slot);
        if (Packed.canHold(old, deadline)) {
            editable(segment, slot);
            editDeadline(segment, slot, deadline);
        } else {
            replace(segment, slot, Packed.of(key, Packed.value(old), deadline));
        }
    }

    /** Removes a key that is here. */
    void remove(Key key) {
        Segment segment = segmentOf(key);
        int slot = segment.find(key);
        retire(segment, slot);
        forget(segment.entry(slot));
        if (order != null) {
            order.remove(key);
        }
        segment.remove(slot);
        size--;
        directory.shrinkAt(key.position());
    }

    /** Puts another form of the same entry in its slot, which is no change to a snapshot. */
    byte[] exchange(Segment segment, int slot, byte[] packed) {
        Packed.setUse(packed, Packed.use(segment.entry(slot)));
        forget(segment.entry(slot));
        segment.replace(slot, packed);
        return note(segment, slot);
    }

    /** The entry in a slot, copied first if a {@link View} shows it. */
    byte[] unshared(Segment segment, int slot) {
        byte[] packed = segment.entry(slot);
        return order != null && order.shares(packed)
                ? exchange(segment, slot, packed.clone())
                : packed;
    }

    /** Visits about {@code slots} slots from a position on, and returns where to go on from. */
    int visit(int from, int slots, Segment.Visitor visitor) {
        return directory.at(from).visit(from, slots, visitor);
    }

    /** The order of the keys, which is kept up from the first call on. It may be unfinished. */
    Order order() {
        if (order == null) {
            order = new Order(size == 0);
        }
        return order;
    }

    /** Makes every entry owed to a capture, at a stroke. */
    void startCapture(Capture capture, int database) {
        this.capture = capture;
        databaseAtCut = database;
        parity = !parity;
    }

    /** Ends a capture to which nothing is owed any more. */
    void endCapture() {
        capture = null;
    }

    /**
     * Tells a capture or a view that this table has left the keyspace, and lives on only for it.
     */
    void discard() {
        if (capture != null) {
            capture.retainTable();
        }
        if (order != null) {
            order.retireAll(heapBytes());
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

    private byte[] add(Key key, byte[] packed) {
        Segment segment = directory.withRoomAt(key.position());
        size++;
        return note(segment, segment.add(key.position(), packed, parity));
    }

    private byte[] replace(Segment segment, int slot, byte[] packed) {
        retire(segment, slot);
        return exchange(segment, slot, packed);
    }

    /** Returns the entry in a slot, once nobody else needs it to stay as it is. */
    private byte[] editable(Segment segment, int slot) {
        handOverCopy(segment, slot);
        return unshared(segment, slot);
    }

    private void handOverCopy(Segment segment, int slot) {
        if (capture != null && settle(segment, slot)) {
            capture.handOver(segment.entry(slot).clone());
        }
    }

    /** Takes leave of an entry that is about to be replaced or removed. */
    private void retire(Segment segment, int slot) {
        byte[] packed = segment.entry(slot);
        if (capture != null && settle(segment, slot)) {
            capture.handOver(packed);
        }
        if (bodies != null && Packed.hasBody(packed)) {
            bodies.remove(bodies.of(packed));
        }
    }

    private void editDeadline(Segment segment, int slot, long deadline) {
        byte[] packed = segment.entry(slot);
        if (Packed.deadline(packed) != deadline) {
            deadlines.remove(Packed.deadline(packed));
            Packed.setDeadline(packed, deadline);
            segment.noteDeadline(slot, deadline);
            deadlines.add(deadline);
        }
    }

    /** Tells all that keeps track of entries about the one that has just taken a slot. */
    private byte[] note(Segment segment, int slot) {
        byte[] packed = segment.entry(slot);
        entryBytes += Packed.heapBytes(packed);
        segment.noteDeadline(slot, Packed.deadline(packed));
        deadlines.add(Packed.deadline(packed));
        if (order != null) {
            order.put(segment.position(slot), packed);
        }
        if (sweep != null) {
            sweep.note(segment, slot);
        }
        return packed;
    }

    private void forget(byte[] packed) {
        entryBytes -= Packed.heapBytes(packed);
        deadlines.remove(Packed.deadline(packed));
        if (order != null) {
            order.retire(packed);
        }
        if (sweep != null) {
            sweep.forget(packed);
        }
    }
}
