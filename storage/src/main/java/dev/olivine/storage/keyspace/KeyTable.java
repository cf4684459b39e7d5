package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.ClockHand;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.DeadlineIndex;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.OrderedKeyIndex;
import dev.olivine.storage.table.SegmentDirectory;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.table.ValuePlacement;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeValue;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

/**
 * The keys of one database in one shard. That shard's lock guards all of its state.
 *
 * <p>Each key has a position: the top bits of its hash. Positions never change, whatever splits or
 * merges, so SCAN, expiry and snapshots can use one as a cursor, release the lock, and go on later
 * without missing a key.
 *
 * <p>Every change passes through {@link #track} and {@link #untrack}, which keep the memory count,
 * the deadlines, the key order and the clock hand in step. An entry is edited in place only after a
 * running {@link TableCapture} and any {@link OrderedSnapshot} have their own version of it.
 */
final class KeyTable {

    final SegmentDirectory directory = new SegmentDirectory(new CopyOnWriteToken());
    final DeadlineIndex deadlines = new DeadlineIndex(directory);

    /** Null unless values may leave memory. */
    final @Nullable ClockHand clockHand;

    private int size;
    private long entryBytes;
    private boolean parity;
    private @Nullable TableCapture capture;
    private @Nullable OrderedKeyIndex order;
    private @Nullable LargeValueTable largeValues;

    /** This table's database when the latest snapshot began, or -1 if the table is newer. */
    int databaseAtSnapshot = -1;

    KeyTable(ValuePlacement placement) {
        clockHand = placement.newClockHand();
    }

    int size() {
        return size;
    }

    long heapBytes() {
        return entryBytes
                + directory.heapBytes()
                + (order == null ? 0 : order.heapBytes())
                + (largeValues == null ? 0 : largeValues.heapBytes());
    }

    LargeValueTable largeValues() {
        if (largeValues == null) {
            largeValues = new LargeValueTable();
        }
        return largeValues;
    }

    /** Returns the body of an entry that is a large collection, or null. */
    @Nullable LargeValue bodyOf(byte[] packed) {
        return largeValues != null && EntryLayout.hasBody(packed)
                ? largeValues.of(packed).body
                : null;
    }

    /**
     * Returns a hash that may have a field whose deadline is before a time, or null if none has.
     */
    @Nullable Key hashDueBefore(long time) {
        return largeValues == null ? null : largeValues.dueBefore(time);
    }

    boolean hasFieldDeadlines() {
        return largeValues != null && largeValues.withFieldDeadlines() > 0;
    }

    TableSegment segmentOf(Key key) {
        return directory.at(key.position());
    }

    byte @Nullable [] find(Key key) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        return slot < 0 ? null : segment.entry(slot);
    }

    /** Returns an entry's probable large value, for the {@link Prefetcher}, which holds no lock. */
    @Nullable LargeValue guessBody(byte[] packed) {
        LargeValueTable seen = largeValues;
        return seen == null ? null : seen.guess(EntryLayout.bodyNumber(packed));
    }

    /**
     * Returns whether a key has a string of some length, which {@link #put} may overwrite in place.
     */
    boolean holdsString(Key key, int length) {
        byte[] packed = find(key);
        return packed != null
                && EntryLayout.isString(packed)
                && EntryLayout.valueLength(packed) == length;
    }

    /** Stores a value that stays in memory, and returns its entry. */
    byte[] put(Key key, Bytes value, long deadline) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        if (slot < 0) {
            return add(key, EntryLayout.of(key, value, deadline));
        }
        byte[] old = segment.entry(slot);
        if (EntryLayout.valueLength(old) != value.length()
                || !EntryLayout.isString(old)
                || !EntryLayout.canHold(old, deadline)) {
            return replace(segment, slot, EntryLayout.of(key, value, deadline));
        }
        byte[] packed = editable(segment, slot);
        value.copyTo(packed, EntryLayout.valueOffset(packed));
        editDeadline(segment, slot, deadline);
        return packed;
    }

    /** Stores an entry that is ready made, and returns it. */
    byte[] put(Key key, byte[] packed) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        return slot < 0 ? add(key, packed) : replace(segment, slot, packed);
    }

    /** Stores a large collection, and returns its entry. */
    byte[] put(Key key, ValueType type, LargeValue body, long deadline) {
        Bytes moduleName =
                body instanceof ModuleBody<?> module ? Bytes.of(module.type().name()) : Bytes.EMPTY;
        int number = largeValues().add(key, body).number;
        return put(key, EntryLayout.large(key, type, number, moduleName, deadline));
    }

    /** Returns whether the running snapshot has yet to take a key that is here. */
    boolean owesToCapture(Key key) {
        TableSegment segment = segmentOf(key);
        return capture != null && segment.parity(segment.find(key)) != parity;
    }

    /**
     * Must be called before a large value changes. It forks the value for a snapshot that still
     * needs it.
     */
    void beforeBodyChange(Key key) {
        if (capture != null) {
            TableSegment segment = segmentOf(key);
            handOverCopy(segment, segment.find(key));
        }
    }

    /** Writes into a value at an offset, padding with zeros, and returns its entry. */
    byte[] patch(Key key, int offset, Bytes patch, ValueSupplier values) {
        int end = offset + patch.length();
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        byte[] packed;
        if (slot < 0) {
            packed = add(key, EntryLayout.blank(key, end, 0, NO_DEADLINE));
        } else if (EntryLayout.canPatch(segment.entry(slot), end)) {
            packed = editable(segment, slot);
            EntryLayout.extendValue(packed, end);
        } else {
            Entry old = new Entry(segment.entry(slot), values);
            Bytes value = old.value();
            // Room in proportion to the length keeps a run of appends linear.
            packed = EntryLayout.blank(key, Math.max(end, value.length()), end / 4, old.deadline());
            value.copyTo(packed, EntryLayout.valueOffset(packed));
            replace(segment, slot, packed);
        }
        patch.copyTo(packed, EntryLayout.valueOffset(packed) + offset);
        return packed;
    }

    /** Returns the bytes that {@link #patch} allocates to write up to {@code end}. */
    long patchCost(Key key, int end) {
        byte[] packed = find(key);
        if (packed == null) {
            return end;
        }
        return EntryLayout.canPatch(packed, end)
                ? editCost(key)
                : Math.max(end, EntryLayout.valueLength(packed)) + end / 4L;
    }

    /** Returns the bytes that an edit in place would first copy for snapshots. */
    long editCost(Key key) {
        if (capture == null && order == null) {
            return 0;
        }
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        if (slot < 0) {
            return 0;
        }
        byte[] packed = segment.entry(slot);
        boolean owed = capture != null && segment.parity(slot) != parity;
        return (owed ? EntryLayout.heapBytes(packed) : 0)
                + (order != null && order.shares(packed) ? EntryLayout.heapBytes(packed) : 0);
    }

    /** Changes the deadline of a key that is here. */
    void setDeadline(Key key, long deadline) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        byte[] old = segment.entry(slot);
        if (EntryLayout.canHold(old, deadline)) {
            editable(segment, slot);
            editDeadline(segment, slot, deadline);
        } else {
            replace(segment, slot, EntryLayout.of(key, EntryLayout.value(old), deadline));
        }
    }

    /** Removes a key that is here. */
    void remove(Key key) {
        TableSegment segment = segmentOf(key);
        int slot = segment.find(key);
        retire(segment, slot);
        untrack(segment.entry(slot));
        if (order != null) {
            order.remove(key);
        }
        segment.remove(slot);
        size--;
        directory.shrinkAt(key.position());
    }

    /**
     * Replaces a slot's entry without telling a running snapshot, as when only its form changes.
     */
    byte[] exchange(TableSegment segment, int slot, byte[] packed) {
        EntryLayout.setUse(packed, EntryLayout.use(segment.entry(slot)));
        untrack(segment.entry(slot));
        segment.replace(slot, packed);
        return track(segment, slot);
    }

    /** Returns the entry in a slot, copied first if an {@link OrderedSnapshot} shows it. */
    byte[] unshared(TableSegment segment, int slot) {
        byte[] packed = segment.entry(slot);
        return order != null && order.shares(packed)
                ? exchange(segment, slot, packed.clone())
                : packed;
    }

    /** Visits about {@code slots} slots from a position on, and returns where to go on from. */
    int visit(int from, int slots, TableSegment.Visitor visitor) {
        return directory.visit(from, slots, visitor);
    }

    /**
     * Returns the order of the keys, which is kept up from the first call on. It may be unfinished.
     */
    OrderedKeyIndex order() {
        if (order == null) {
            order = new OrderedKeyIndex(size == 0);
        }
        return order;
    }

    /** Makes every entry owed to a capture, in constant time. */
    void startCapture(TableCapture capture, int database) {
        this.capture = capture;
        databaseAtSnapshot = database;
        parity = !parity;
    }

    /** Ends a capture to which nothing is owed any more. */
    void endCapture() {
        capture = null;
    }

    /**
     * Tells the snapshots that this table has left the keyspace, so that they are charged for it.
     */
    void discard() {
        if (capture != null) {
            capture.retainTable();
        }
        if (order != null) {
            order.retireAll(heapBytes());
        }
    }

    /** Marks an entry as captured, and returns whether the running capture was still owed it. */
    boolean markCaptured(TableSegment segment, int slot) {
        boolean owed = segment.parity(slot) != parity;
        if (owed) {
            segment.flipParity(slot);
        }
        return owed;
    }

    private byte[] add(Key key, byte[] packed) {
        TableSegment segment = directory.withSpaceAt(key.position());
        size++;
        return track(segment, segment.add(key.position(), packed, parity));
    }

    private byte[] replace(TableSegment segment, int slot, byte[] packed) {
        retire(segment, slot);
        return exchange(segment, slot, packed);
    }

    /** Returns the entry in a slot, once nobody else needs it to stay as it is. */
    private byte[] editable(TableSegment segment, int slot) {
        handOverCopy(segment, slot);
        return unshared(segment, slot);
    }

    private void handOverCopy(TableSegment segment, int slot) {
        if (capture != null && markCaptured(segment, slot)) {
            capture.handOver(segment.entry(slot).clone());
        }
    }

    /** Must be called before an entry is replaced or removed. */
    private void retire(TableSegment segment, int slot) {
        byte[] packed = segment.entry(slot);
        if (capture != null && markCaptured(segment, slot)) {
            capture.handOver(packed);
        }
        if (largeValues != null && EntryLayout.hasBody(packed)) {
            largeValues.remove(largeValues.of(packed));
        }
    }

    private void editDeadline(TableSegment segment, int slot, long deadline) {
        byte[] packed = segment.entry(slot);
        if (EntryLayout.deadline(packed) != deadline) {
            deadlines.remove(EntryLayout.deadline(packed));
            EntryLayout.setDeadline(packed, deadline);
            segment.noteDeadline(slot, deadline);
            deadlines.add(deadline);
        }
    }

    /** Adds the entry that has just taken a slot to every count and index. */
    private byte[] track(TableSegment segment, int slot) {
        byte[] packed = segment.entry(slot);
        entryBytes += EntryLayout.heapBytes(packed);
        segment.noteDeadline(slot, EntryLayout.deadline(packed));
        deadlines.add(EntryLayout.deadline(packed));
        if (order != null) {
            order.put(segment.position(slot), packed);
        }
        if (clockHand != null) {
            clockHand.track(segment, slot);
        }
        return packed;
    }

    private void untrack(byte[] packed) {
        entryBytes -= EntryLayout.heapBytes(packed);
        deadlines.remove(EntryLayout.deadline(packed));
        if (order != null) {
            order.retire(packed);
        }
        if (clockHand != null) {
            clockHand.untrack(packed);
        }
    }
}
