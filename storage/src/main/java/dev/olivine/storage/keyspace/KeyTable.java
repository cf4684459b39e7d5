package dev.olivine.storage.keyspace;

import static dev.olivine.storage.table.SlabAllocator.NULL;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactValue;
import dev.olivine.storage.table.ClockHand;
import dev.olivine.storage.table.CopyOnWriteToken;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.EntryTable;
import dev.olivine.storage.table.OrderedKeyIndex;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.SlabAllocator;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.LargeString;
import dev.olivine.storage.value.LargeValue;
import dev.olivine.storage.value.ModuleBody;
import dev.olivine.storage.value.SpareChunks;

import org.jspecify.annotations.Nullable;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The keys of one database in one shard. That shard's lock guards all of its state. Methods that
 * store an entry return its address, which is valid until the table next changes.
 *
 * <p>Every entry comes through {@link #track} and leaves through {@link #untrack}, which keep the
 * memory count, the deadlines, the key order and the clock hand in step. An entry is edited in
 * place only after a running {@link TableCapture} and any {@link OrderedSnapshot} have their own
 * version of it.
 */
final class KeyTable extends EntryTable {
    private static final int OBJECT_BYTES = 256;

    /** The shared count of unused slab space is updated when it is off by this much. */
    private static final int FRAGMENTATION_LAG_BYTES = 8 * 1024;

    private static final int MAX_REUSED_BYTES = 8 * 1024;

    private static final int FEW_KEYS = 4;
    private static final int MIN_ROOMY_BYTES = 256;

    /** Twice this still fits in a slab. */
    private static final int MAX_ROOMY_BYTES = LargeString.MIN_BYTES / 2;

    /** Null unless values may leave memory. */
    final @Nullable ClockHand clockHand;

    private final SpareChunks spareChunks;
    private final AtomicLong allFragmentedBytes;
    private final AtomicLong allDefragmentedKeys;
    private long fragmentedBytes;
    private long entryBytes = OBJECT_BYTES;
    private int expiringCompactHashes;
    private boolean parity;
    private @Nullable TableCapture capture;
    private @Nullable OrderedKeyIndex order;
    private @Nullable LargeValueTable largeValues;

    /** This table's database when the latest relocation began, or -1 if the table is newer. */
    int databaseAtSnapshot = -1;

    /** Its {@link #heapBytes} as a {@link MemoryAccount} last counted them. */
    long countedBytes;

    KeyTable(Keyspace keyspace) {
        super(keyspace.hasher(), new CopyOnWriteToken());
        clockHand = keyspace.placement.newClockHand();
        spareChunks = keyspace.spareChunks;
        allFragmentedBytes = keyspace.fragmentedBytes;
        allDefragmentedKeys = keyspace.defragmentedKeys;
    }

    /** Returns the heap that it takes, apart from the unused space in its slabs. */
    long heapBytes() {
        return entryBytes
                + directory.heapBytes()
                + (order == null ? 0 : order.heapBytes())
                + (largeValues == null ? 0 : largeValues.heapBytes());
    }

    /** Returns the part of {@link #heapBytes} that serves to find keys, and holds none. */
    long indexBytes() {
        return OBJECT_BYTES + directory.heapBytes() + (order == null ? 0 : order.heapBytes());
    }

    SlabAllocator slabs() {
        return slabs;
    }

    LargeValueTable largeValues() {
        if (largeValues == null) {
            largeValues = new LargeValueTable();
        }
        return largeValues;
    }

    /** Returns the body of an entry that has a large value, or null. */
    @Nullable LargeValue bodyOf(PackedEntry entry) {
        return entry.hasBody() ? largeValues().of(entry).body : null;
    }

    /** Returns the holder of the large value of the entry at an address. */
    LargeValueTable.Holder holderAt(int address) {
        return largeValues().of(entry(address));
    }

    Entry show(int address, ValueSupplier values) {
        PackedEntry entry = entry(address);
        return new Entry(entry, entry.hasBody() ? holderAt(address).body : null, values);
    }

    /**
     * Returns a hash that may have a field whose deadline is before a time, or null if none has.
     */
    @Nullable Key hashDueBefore(long time) {
        return largeValues == null ? null : largeValues.dueBefore(time);
    }

    Set<String> moduleTypeNames() {
        return largeValues == null ? Set.of() : largeValues.moduleTypeNames();
    }

    boolean hasRedisOnlyStreams() {
        return largeValues != null && largeValues.hasRedisOnlyState();
    }

    boolean hasFieldDeadlines() {
        return expiringCompactHashes > 0
                || (largeValues != null && largeValues.withFieldDeadlines() > 0);
    }

    /** Must be called once a value is written, so that expiry can find a compact hash's fields. */
    void noteFields(Key key, int address) {
        long earliest = entry(address).fieldDeadline();
        if (earliest != EntryLayout.NO_DEADLINE) {
            TableSegment segment = segmentOf(key);
            expiringCompactHashes +=
                    segment.noteFieldDeadline(slotOf(segment, key), earliest) ? 1 : 0;
            deadlines.lowerBound(earliest);
        }
    }

    /** Returns an entry's probable large value, for the {@link Prefetcher}, which holds no lock. */
    @Nullable LargeValue guessBody(int number) {
        LargeValueTable seen = largeValues;
        return seen == null ? null : seen.guess(number);
    }

    /**
     * Stores a value in its entry, in place if the old block suits it.
     *
     * @param start the value's first bytes, which may be a view of the old value. The caller writes
     *     the rest of the {@code length}.
     */
    int put(Key key, ValueType type, Bytes start, int length, long deadline) {
        TableSegment segment = segmentOf(key);
        return put(key, segment, slotOf(segment, key), type, start, length, deadline);
    }

    /** Stores a value in the entry of a key that is not here. */
    int add(Key key, ValueType type, Bytes value, long deadline) {
        int address =
                EntryLayout.allocate(
                        slabs, EntryLayout.kindOf(type), key, value.length(), 0, deadline);
        entry(address).write(0, value);
        return insert(key, address);
    }

    /** Makes the value in a key's entry writable at a new length, keeping the bytes that fit. */
    int resize(Key key, int length) {
        TableSegment segment = segmentOf(key);
        int slot = slotOf(segment, key);
        PackedEntry old = entry(segment, slot);
        ValueType type = old.type();
        long deadline = old.deadline();
        if (reuse(segment, slot, type, length, deadline)) {
            return segment.address(slot);
        }
        // A view that only this rare branch uses lets the compiler do without the one above.
        Bytes value = entry(segment, slot).value();
        Bytes kept = value.slice(0, Math.min(value.length(), length));
        return replace(key, segment, slot, type, kept, length, deadline);
    }

    /**
     * As {@link #resize}, for a collection that has been looked up. Returns NULL, having changed
     * nothing, if it has moved since or must move now, or if any index or snapshot has to know.
     */
    int resizeInPlace(Key key, CompactValue value, int length) {
        boolean isFollowed = capture != null || order != null || expiringCompactHashes > 0;
        int address = isFollowed ? NULL : segmentOf(key).hintedAddress(key);
        if (address == NULL) {
            return NULL;
        }
        PackedEntry entry = entry(address);
        return value.liesAt(entry.array(), entry.valueOffset()) && setLength(address, length)
                ? address
                : NULL;
    }

    /** Gives a writable collection a length, or returns false if its block does not suit that. */
    boolean setLength(int address, int length) {
        PackedEntry entry = entry(address);
        if (length == entry.valueLength()) {
            return true;
        } else if (!entry.suits(length, isRoomy(entry.type(), length))) {
            return false;
        }
        entry.setValueLength(length);
        return true;
    }

    /** Stores an entry that was made in an array of its own, which nobody else may change. */
    int put(Key key, PackedEntry made) {
        TableSegment segment = segmentOf(key);
        return store(key, segment, slotOf(segment, key), allocate(made));
    }

    /** Stores a large value. */
    int put(Key key, ValueType type, LargeValue body, long deadline) {
        Bytes moduleName =
                body instanceof ModuleBody<?> module ? Bytes.of(module.type().name()) : Bytes.EMPTY;
        int number = largeValues().add(key, body).number;
        Defragmenter.beforeAllocation(this);
        int address = EntryLayout.allocateWithBody(slabs, type, key, number, moduleName, deadline);
        TableSegment segment = segmentOf(key);
        return store(key, segment, slotOf(segment, key), address);
    }

    /** Changes the deadline of a key that is here. */
    int setDeadline(Key key, long deadline) {
        TableSegment segment = segmentOf(key);
        int slot = slotOf(segment, key);
        PackedEntry old = entry(segment, slot);
        if (!old.canHold(deadline)) {
            int address =
                    put(key, segment, slot, old.type(), old.value(), old.valueLength(), deadline);
            noteFields(key, address);
            return address;
        }
        handOverCopy(segment, slot);
        if (entry(unshared(key, segment, slot)).deadline() != deadline) {
            editDeadline(segment, slot, deadline);
        }
        return segment.address(slot);
    }

    /** Removes a key that is here. */
    void remove(Key key) {
        TableSegment segment = segmentOf(key);
        int slot = slotOf(segment, key);
        int address = segment.address(slot);
        if (order != null) {
            order.remove(key);
        }
        handOverForGood(segment, slot);
        forgetFields(segment, slot);
        segment.remove(slot);
        size--;
        directory.shrinkAt(key.position());
        untrack(address, true);
    }

    /** Must be called before a large value changes. Snapshots that still need it get a fork. */
    void beforeBodyChange(Key key) {
        if (capture != null || hasFrozenOrder()) {
            TableSegment segment = segmentOf(key);
            int slot = slotOf(segment, key);
            handOverCopy(segment, slot);
            if (entry(segment, slot).isString()) {
                unshared(key, segment, slot);
            }
        }
    }

    /** Returns whether the running snapshot has yet to take a key that is here. */
    boolean owesToCapture(Key key) {
        TableSegment segment = segmentOf(key);
        return capture != null && segment.parity(slotOf(segment, key)) != parity;
    }

    /** Returns how many snapshots would need a copy of a key's entry before it is edited. */
    int copiesBeforeEdit(Key key) {
        int address = capture != null || hasFrozenOrder() ? find(key) : NULL;
        return address == NULL ? 0 : (owesToCapture(key) ? 1 : 0) + (isShared(address) ? 1 : 0);
    }

    /**
     * Replaces a slot's entry without telling a running snapshot, as when only its form changes.
     */
    void exchange(TableSegment segment, int slot, PackedEntry made) {
        exchange(segment, slot, allocate(made), false);
    }

    /** Returns the address in a slot, of a copy if an {@link OrderedSnapshot} shows the entry. */
    int unshared(Key key, TableSegment segment, int slot) {
        PackedEntry entry = entry(segment, slot);
        if (!isShared(segment.address(slot))) {
            return segment.address(slot);
        } else if (bodyOf(entry) instanceof LargeString string) {
            return put(key, ValueType.STRING, string.fork(), entry.deadline());
        }
        return exchange(segment, slot, allocate(entry.copy()), false);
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
            order = new OrderedKeyIndex(slabs, size == 0);
        }
        return order;
    }

    boolean hasFrozenOrder() {
        return order != null && order.hasFrozenCopies();
    }

    /** Evacuates the sparsest slab. Some block must be idle, and the order must not be frozen. */
    void defragment() {
        allDefragmentedKeys.addAndGet(evacuateSlab());
        publishFragmentation();
    }

    /** Makes every entry owed to a capture, in constant time. */
    void startCapture(TableCapture capture) {
        this.capture = capture;
        parity = !parity;
    }

    /** Ends a capture to which nothing is owed any more. */
    void endCapture() {
        capture = null;
    }

    /**
     * Says that this table has left the keyspace. The snapshots that keep it are charged for it.
     *
     * @return whether it is empty, small and in no snapshot, and so can serve as a new table
     */
    boolean discard() {
        if (capture != null) {
            capture.retainTable(heapBytes() + fragmentedBytes);
        }
        if (order != null) {
            order.retireAll(size == 0 ? fragmentedBytes : heapBytes() + fragmentedBytes);
        }
        if (fragmentedBytes != 0) {
            allFragmentedBytes.addAndGet(-fragmentedBytes);
            fragmentedBytes = 0;
        }
        databaseAtSnapshot = -1;
        return size == 0
                && capture == null
                && order == null
                && slabs.heapBytes() <= MAX_REUSED_BYTES;
    }

    /** Marks an entry as captured, and returns whether the running capture was still owed it. */
    boolean markCaptured(TableSegment segment, int slot) {
        boolean owed = segment.parity(slot) != parity;
        if (owed) {
            segment.flipParity(slot);
        }
        return owed;
    }

    @Override
    protected void entryMoved(int position, int address) {
        if (order != null) {
            order.put(position, address);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private int put(
            Key key,
            TableSegment segment,
            int slot,
            ValueType type,
            Bytes start,
            int length,
            long deadline) {
        if (slot < 0 || !reuse(segment, slot, type, length, deadline)) {
            return replace(key, segment, slot, type, start, length, deadline);
        }
        PackedEntry entry = entry(segment, slot);
        if (start.array() != entry.array() || start.offset() != entry.valueOffset()) {
            entry.write(0, start);
        }
        return segment.address(slot);
    }

    /**
     * Gives a slot's entry a length and a deadline in place, for the caller to write its value.
     * Returns false, having changed nothing, if the block does not suit them.
     */
    private boolean reuse(
            TableSegment segment, int slot, ValueType type, int length, long deadline) {
        int address = segment.address(slot);
        PackedEntry entry = entry(address);
        if (!entry.canBecome(EntryLayout.kindOf(type), length, deadline, isRoomy(type, length))
                || isShared(address)) {
            return false;
        }
        handOverCopy(segment, slot);
        if (clockHand != null) {
            clockHand.untrack(entry);
        }
        entry.setValueLength(length);
        if (clockHand != null) {
            clockHand.track(segment, slot, entry);
        }
        forgetFields(segment, slot);
        if (entry.deadline() != deadline) {
            editDeadline(segment, slot, deadline);
        }
        return true;
    }

    /** Stores a value in a new block. */
    private int replace(
            Key key,
            TableSegment segment,
            int slot,
            ValueType type,
            Bytes start,
            int length,
            long deadline) {
        Defragmenter.beforeAllocation(this);
        int slack = start.length() > 0 && length > start.length() ? slackFor(type, length) : 0;
        int address =
                EntryLayout.allocate(slabs, EntryLayout.kindOf(type), key, length, slack, deadline);
        entry(address).write(0, start);
        return store(key, segment, slot, address);
    }

    /** Returns the room to add to a value that has outgrown its block. */
    private int slackFor(ValueType type, int length) {
        if (isRoomy(type, length)) {
            return length;
        }
        // A block in a slab has its size class to grow into. A larger one needs room of its own.
        return length >= LargeString.MIN_BYTES ? length / 5 : 0;
    }

    /**
     * Returns whether a value's block doubles and halves. A queue swings between empty and long,
     * and would otherwise move at every size class. Among few keys nothing reuses the blocks that
     * it leaves, and the room adds up to little.
     */
    private boolean isRoomy(ValueType type, int length) {
        return type == ValueType.LIST
                && size <= FEW_KEYS
                && length >= MIN_ROOMY_BYTES
                && length <= MAX_ROOMY_BYTES;
    }

    /**
     * A disk-backed value that is in memory keeps its own array. The log writes its address there
     * when the unit ends, by when a block in a slab could belong to another key.
     */
    private int allocate(PackedEntry made) {
        Defragmenter.beforeAllocation(this);
        return (made.isDiskBacked() && !made.isCold()) || made.heapBytes() > LargeString.MIN_BYTES
                ? slabs.adopt(made.array())
                : EntryLayout.allocateCopy(slabs, made);
    }

    /** Puts a new entry in its key's slot, or with -1 in a new one. */
    private int store(Key key, TableSegment segment, int slot, int address) {
        if (slot >= 0) {
            handOverForGood(segment, slot);
            forgetFields(segment, slot);
            return exchange(segment, slot, address, true);
        }
        return insert(key, address);
    }

    private int insert(Key key, int address) {
        TableSegment roomy = directory.withSpaceAt(key.position());
        size++;
        track(roomy, roomy.add(key.position(), address, parity));
        return address;
    }

    private int exchange(TableSegment segment, int slot, int address, boolean dropsBody) {
        int old = segment.address(slot);
        entry(address).setUse(entry(old).use());
        segment.setAddress(slot, address);
        track(segment, slot);
        untrack(old, dropsBody);
        return address;
    }

    private void forgetFields(TableSegment segment, int slot) {
        if (expiringCompactHashes > 0 && segment.forgetFieldDeadline(slot)) {
            expiringCompactHashes--;
        }
    }

    private boolean isShared(int address) {
        return order != null && order.shares(address);
    }

    private void handOverCopy(TableSegment segment, int slot) {
        if (capture != null && markCaptured(segment, slot)) {
            capture.handOver(entry(segment, slot).copy());
        }
    }

    /** Must be called before an entry is replaced or removed. */
    private void handOverForGood(TableSegment segment, int slot) {
        if (capture != null && markCaptured(segment, slot)) {
            capture.handOver(entry(segment, slot).outlastingFree());
        }
    }

    private void editDeadline(TableSegment segment, int slot, long deadline) {
        PackedEntry entry = entry(segment, slot);
        long old = entry.deadline();
        deadlines.remove(old);
        entry.setDeadline(deadline);
        // The bounds already cover a deadline that is put off, and reading them is a cache miss.
        if (old == EntryLayout.NO_DEADLINE || deadline < old) {
            segment.noteDeadline(slot, deadline);
        }
        deadlines.add(deadline);
    }

    /** Adds the entry that has just taken a slot to every count and index. */
    private void track(TableSegment segment, int slot) {
        PackedEntry entry = entry(segment, slot);
        entryBytes += entry.heapBytes();
        segment.noteDeadline(slot, entry.deadline());
        deadlines.add(entry.deadline());
        if (order != null) {
            order.put(segment.position(slot), segment.address(slot));
        }
        if (clockHand != null) {
            clockHand.track(segment, slot, entry);
        }
        publishFragmentation();
    }

    /** Frees an entry that has left its slot and the order, unless an ordered snapshot shows it. */
    private void untrack(int address, boolean dropsBody) {
        PackedEntry entry = entry(address);
        LargeValue body = bodyOf(entry);
        entryBytes -= entry.heapBytes();
        deadlines.remove(entry.deadline());
        if (clockHand != null) {
            clockHand.untrack(entry);
        }
        if (body != null && dropsBody) {
            dropBody(largeValues().of(entry));
        }
        if (order != null && order.shares(address)) {
            order.pin(
                    address,
                    entry.heapBytes() + (body instanceof LargeString ? body.heapBytes() : 0));
        } else {
            slabs.free(address);
            publishFragmentation();
        }
    }

    private void dropBody(LargeValueTable.Holder holder) {
        largeValues().remove(holder);
        // An ordered snapshot reads large strings without forking them.
        if (holder.body instanceof LargeString string && !holder.isMoved && !hasFrozenOrder()) {
            string.recycle(spareChunks);
        }
    }

    private void publishFragmentation() {
        long change = slabs.unusedBytes() - fragmentedBytes;
        if (Math.abs(change) > FRAGMENTATION_LAG_BYTES) {
            fragmentedBytes += change;
            allFragmentedBytes.addAndGet(change);
        }
    }
}
