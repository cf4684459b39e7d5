package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.TableSegment;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;

/**
 * One thread's access to the keyspace: lock some shards, work at one fixed time, unlock.
 *
 * <p>Shards are locked together and in ascending order, and none can be added later, so units never
 * deadlock. The object is reused from one piece of work to the next.
 */
public final class LockedKeyspace {
    /** Counts since the keyspace was made. */
    public record Totals(
            long changes, long hits, long misses, long expired, long expiredFields, long evicted) {}

    /** The values that are only on disk, their length together, and what their entries take. */
    public record Cold(long values, long bytes, long heapBytes) {}

    private static final long UNREAD = Long.MIN_VALUE;
    private static final int LAG_DIVISOR = 1024 * Keyspace.SHARDS;
    private static final int MAX_LAG_BYTES = 16 * 1024;

    final Keyspace keyspace;
    final ExpiryMode.Listener listener;
    final ValueSupplier values;
    final ChangeObservers observers = new ChangeObservers();
    private final ValueTiering tiering = new ValueTiering(this);
    private Database database;
    private ExpiryMode expiry = ExpiryMode.REMOVE;
    private boolean waitsForMonopoly = true;
    private boolean ignoresUses;
    private boolean loadsStoredData;
    private long held;
    private long now = UNREAD;
    private long logPosition;

    private byte @Nullable [] loading;
    private long loadingAddress;

    /** Changes made on purpose, which leaves out expiry. */
    long edits;

    long grownBytes;

    /** Null unless the unit may be rolled back. */
    @Nullable UndoLog undoLog;

    public LockedKeyspace(Keyspace keyspace, ExpiryMode.Listener listener, ValueSupplier values) {
        this.values = values;
        this.keyspace = keyspace;
        this.listener = listener;
        this.database = new Database(this, 0);
    }

    /** A unit that leaves due keys alone, for loading and saving. */
    public static LockedKeyspace ignoringExpiry(Keyspace keyspace, ValueSupplier values) {
        LockedKeyspace locked = new LockedKeyspace(keyspace, (_, _) -> {}, values);
        locked.useExpiry(ExpiryMode.IGNORE);
        locked.loadsStoredData = true;
        return locked;
    }

    public void lock(long shardSet) {
        if (held != 0) {
            throw new IllegalStateException("a unit cannot add locks");
        }
        logPosition = 0;
        for (long rest = shardSet; rest != 0; rest &= rest - 1) {
            Shard shard = first(rest);
            keyspace.busyScriptGate.lock(shard, !waitsForMonopoly);
            logPosition = Math.max(logPosition, shard.logPosition);
        }
        held = shardSet;
        now = UNREAD;
        beginCollecting();
        if (holdsEveryShard()) {
            for (Shard shard : keyspace.shards) {
                publish(shard);
            }
        }
    }

    /**
     * Says whether {@link #lock} waits for a {@link BusyScriptGate} to end, or throws its refusal.
     */
    public void waitForBusyScript(boolean waits) {
        waitsForMonopoly = waits;
    }

    public boolean holdsEveryShard() {
        return held == Keyspace.ALL_SHARDS;
    }

    /**
     * Trades the locks of every shard for the {@link BusyScriptGate}. The unit works on as before.
     */
    public void beginBusyScript(RuntimeException refusal) {
        keyspace.busyScriptGate.begin(allShards(), refusal);
    }

    /**
     * Takes the locks back. See {@link BusyScriptGate#isAbandoned} for a unit that stops half-way.
     */
    public void endBusyScript(boolean halfWay) {
        keyspace.busyScriptGate.end(allShards(), halfWay);
    }

    /** Adds this unit's growth to {@link Keyspace#usedBytes} now. Unlocking may put that off. */
    public void publishSize() {
        if (grownBytes != 0) {
            keyspace.usedBytes.addAndGet(grownBytes);
            grownBytes = 0;
        }
    }

    /** Small changes gather in a shard, or all writers would fight for one counter. */
    private void gatherSize() {
        Shard shard = first(held);
        shard.unpublishedBytes += grownBytes;
        grownBytes = 0;
        long allowed = Math.min(keyspace.usedBytes() / LAG_DIVISOR, MAX_LAG_BYTES);
        if (Math.abs(shard.unpublishedBytes) > allowed || holdsEveryShard()) {
            publish(shard);
        }
    }

    private void publish(Shard shard) {
        if (shard.unpublishedBytes != 0) {
            keyspace.usedBytes.addAndGet(shard.unpublishedBytes);
            shard.unpublishedBytes = 0;
        }
    }

    /**
     * Commits the changes so far to the {@link ChangeListener}s now, rather than at {@link
     * #unlock}. Call it before another unit runs under this one's locks, or they would hear the two
     * in the wrong order.
     */
    public void commitChanges() {
        observers.commit(logPosition);
        beginCollecting();
    }

    private void beginCollecting() {
        ChangeListener[] listeners = keyspace.changeListeners;
        if (listeners.length > 0 && held != 0) {
            observers.addCollectors(listeners, loadsStoredData);
        }
    }

    /** Commits the unit's changes to the {@link ChangeListener}s, and releases its shards. */
    public void unlock() {
        try {
            if (observers.hasCollectors() && !keyspace.busyScriptGate.isAbandoned()) {
                observers.commit(logPosition);
            }
        } finally {
            release();
        }
    }

    private void release() {
        observers.clear();
        if (undoLog != null) {
            undoLog = null;
        }
        if (grownBytes != 0) {
            gatherSize();
        }
        for (long rest = held; rest != 0; rest &= rest - 1) {
            first(rest).lock.unlock();
        }
        held = 0;
    }

    /** Lets {@link #rollBack} undo what the unit does from now on. It must be replaying. */
    public void allowRollBack() {
        undoLog = new UndoLog();
    }

    /**
     * Puts the data back as it was at {@link #allowRollBack}. Observers hear nothing more, and no
     * {@link ChangeListener} gets a commit of what was undone.
     */
    public void rollBack() {
        UndoLog changes = Objects.requireNonNull(undoLog);
        undoLog = null;
        observers.clear();
        changes.undo();
        beginCollecting();
    }

    @SuppressWarnings("ReferenceEquality")
    public void useExpiry(ExpiryMode expiry) {
        if (this.expiry != expiry) {
            this.expiry = expiry;
        }
    }

    /** Has someone hear of what this unit does, until it unlocks. */
    public void observe(ChangeObserver observer) {
        observers.add(observer);
    }

    /**
     * Says that an array was read from disk, with its first byte from an address. If values may be
     * on disk, one that is stored from this array stays there.
     */
    public void loadFrom(byte[] array, long address) {
        loadsStoredData = true;
        loading = array;
        loadingAddress = address;
    }

    public ValueTiering tiering() {
        return tiering;
    }

    /** The time in Unix milliseconds. It stands still from its first use until the next lock. */
    public long now() {
        if (now == UNREAD) {
            now = keyspace.clock.millis();
        }
        return now;
    }

    /** Whether a key that is given this deadline should be deleted instead. */
    public boolean hasPassed(long deadline) {
        return expiry != ExpiryMode.IGNORE && deadline <= now();
    }

    /** Whether it repeats what a log says, rather than what a client asks. */
    public boolean isReplaying() {
        return expiry == ExpiryMode.IGNORE;
    }

    public Database database(int index) {
        if (database.index() != index) {
            database = new Database(this, index);
        }
        return database;
    }

    /** Goes up with each change that is made on purpose, which leaves out expiry. */
    public long edits() {
        return edits;
    }

    /** The keyspace's size with this unit's changes so far. */
    public long usedBytes() {
        return keyspace.usedBytes() + grownBytes;
    }

    /** By how much this unit has changed the size since {@link #publishSize}. */
    public long grownBytes() {
        return grownBytes;
    }

    /** The log position that covers everything that this unit can have seen. */
    public long logPosition() {
        return logPosition;
    }

    /** Names that position outright, for a log whose positions have no single order. */
    public void dependOn(long position) {
        logPosition = position;
    }

    /** Marks the locked shards as depending on the log up to a position. */
    public void stamp(long position) {
        logPosition = position;
        // The parts of a partitioned keyspace share the shards, but not a log.
        for (long rest = keyspace.isPartitioned() ? 0 : held; rest != 0; rest &= rest - 1) {
            first(rest).logPosition = position;
        }
    }

    /** Whether a watched key has changed or expired. Its shards must be locked. */
    public boolean hasChanged(WatchedKeys watch) {
        return watch.tripped
                || (watch.earliestDeadline != TableSegment.NEVER
                        && watch.earliestDeadline < dueBefore());
    }

    /** Empties a watch. Its shards must be locked. */
    public void unwatch(WatchedKeys watch) {
        if (watch.addresses.isEmpty()) {
            return;
        }
        watch.addresses.forEach(address -> shard(address.key()).unwatch(address, watch));
        watch.addresses = new HashSet<>(); // Clearing would keep a large table.
        watch.shardSet = 0;
        watch.earliestDeadline = TableSegment.NEVER;
        watch.tripped = false;
    }

    /** Empties every database. Every shard must be locked. */
    public void clearAll() {
        for (int index = 0; index < keyspace.databases(); index++) {
            database(index).clear();
        }
    }

    /** Tells the observers that every database was exchanged for another, unseen by them. */
    public void announceReplacement() {
        for (int index = 0; index < keyspace.databases(); index++) {
            observers.replaced(index);
        }
    }

    /** Replaces the function libraries' sources, and keeps their bytes. Lock every shard. */
    public void setLibraries(List<Bytes> sources) {
        if (undoLog != null) {
            List<Bytes> old = keyspace.libraries;
            undoLog.beforeWholeDatabase(() -> setLibraries(old));
        }
        allShards()[0].changes++;
        edits++;
        grownBytes +=
                sources.stream().mapToLong(Bytes::length).sum()
                        - keyspace.libraries.stream().mapToLong(Bytes::length).sum();
        keyspace.libraries = List.copyOf(sources);
    }

    /** How often a database that had keys was emptied. Every shard must be locked. */
    public long flushes() {
        return sum(shard -> shard.flushes);
    }

    /**
     * Says whether a database only repeats what another server decides. Its due keys are then
     * hidden but stay, and none is drawn for eviction. Its watches trip. Lock every shard.
     */
    public void mirror(int index, boolean mirrored) {
        for (Shard shard : allShards()) {
            shard.touchAll(index, _ -> true);
        }
        keyspace.mirrored[index] = mirrored;
    }

    /** Some shard must be locked. */
    public boolean isMirror(int index) {
        return keyspace.mirrored[index];
    }

    /** Takes a snapshot of this instant. Every shard must be locked. */
    public Snapshot snapshot() {
        return snapshot(0, keyspace.databases());
    }

    /** The same, of the databases from one index up to another. */
    public Snapshot snapshot(int from, int to) {
        allShards();
        if (keyspace.busyScriptGate.isAbandoned()) {
            throw new IllegalStateException("a script was stopped half-way");
        }
        return new Snapshot(this, from, to);
    }

    /** Every shard must be locked. */
    public Totals totals() {
        return new Totals(
                sum(shard -> shard.changes),
                sum(shard -> shard.hits),
                sum(shard -> shard.misses),
                sum(shard -> shard.expired),
                sum(shard -> shard.expiredFields),
                sum(shard -> shard.evicted));
    }

    /** Every shard must be locked. */
    public Cold cold() {
        long values = 0;
        long bytes = 0;
        long heapBytes = 0;
        for (Shard shard : allShards()) {
            for (int index = 0; index < keyspace.databases(); index++) {
                KeyTable table = shard.table(index);
                if (table != null && table.clockHand != null) {
                    values += table.clockHand.cold();
                    bytes += table.clockHand.coldBytes();
                    heapBytes += table.clockHand.coldHeapBytes();
                }
            }
        }
        return new Cold(values, bytes, heapBytes);
    }

    /**
     * Removes one sample of due keys, or else of due fields, from a locked shard.
     *
     * @return how many keys it removed, or -1 if the shard had nothing that may have been due by
     *     then
     */
    public int prune(int shardIndex, long dueAt) {
        Shard shard = shard(shardIndex);
        for (int index = 0; index < keyspace.databases() && expiry == ExpiryMode.REMOVE; index++) {
            KeyTable table = isMirror(index) ? null : shard.table(index);
            if (table != null && table.deadlines.mayHaveDue(Math.min(dueAt + 1, dueBefore()))) {
                return database(index).removeDueSample(table);
            }
            Key hash = table == null ? null : table.hashDueBefore(Math.min(dueAt + 1, dueBefore()));
            if (hash != null) {
                database(index).alive(shard, hash);
                return 0;
            }
        }
        return -1;
    }

    public boolean tracksFrequency() {
        return keyspace.usage.tracksFrequency();
    }

    /**
     * Draws some keys of a locked shard from the databases given, perhaps only those with a
     * deadline.
     */
    public List<EvictionCandidate> sample(
            int shardIndex, int count, boolean onlyExpiring, IntPredicate databases) {
        List<byte[]> found = new ArrayList<>(count);
        int index =
                shard(shardIndex)
                        .sample(count, onlyExpiring, databases.and(each -> !isMirror(each)), found);
        return found.stream().map(packed -> describe(index, entry(packed))).toList();
    }

    /** How a key stands now, without counting that as a use. Null if it is absent. */
    public @Nullable EvictionCandidate describe(int index, Key key) {
        Entry entry = database(index).alive(shard(key), key);
        return entry == null ? null : describe(index, entry);
    }

    private EvictionCandidate describe(int index, Entry entry) {
        int use = EntryLayout.use(entry.packed);
        AccessTracking usage = keyspace.usage;
        return new EvictionCandidate(
                index,
                keyspace.key(Bytes.of(entry.key().toArray())),
                entry.deadline(),
                usage.usedAtMillis(use, now()),
                usage.frequency(use, now()));
    }

    /** Says whether lookups and changes count as uses of the keys that exist. */
    public void countUses(boolean counted) {
        ignoresUses = !counted;
    }

    void noteUse(Shard shard, byte[] packed, boolean created) {
        if (ignoresUses && !created) {
            return;
        }
        long time = keyspace.graceMillis == 0 ? now() : keyspace.roughNow;
        int old = EntryLayout.use(packed);
        int use = created ? keyspace.usage.born(time) : keyspace.usage.used(old, time, shard.dice);
        if (use != old) {
            EntryLayout.setUse(packed, use);
        }
    }

    /** Goes on putting a locked shard's keys in order. Returns whether that is done. */
    boolean buildIndex(int shardIndex, boolean givesWay) {
        Shard shard = shard(shardIndex);
        shard.indexed = true;
        for (int index = 0; index < keyspace.databases(); index++) {
            KeyTable table = shard.table(index);
            while (table != null && !table.order().isBuilt()) {
                long before = table.heapBytes();
                table.order().buildStep(table);
                grownBytes += table.heapBytes() - before;
                if (givesWay && shard.lock.hasQueuedThreads()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Every shard must be locked. */
    void completeIndex() {
        if (!keyspace.indexed) {
            for (int shard = 0; shard < Keyspace.SHARDS; shard++) {
                buildIndex(shard, false);
            }
            keyspace.indexed = true;
        }
    }

    Entry entry(byte[] packed) {
        return new Entry(packed, values);
    }

    @SuppressWarnings("ReferenceEquality")
    long addressOf(Bytes value) {
        return value.array() == loading
                ? loadingAddress + value.offset()
                : ValueLocation.NO_ADDRESS;
    }

    boolean isDue(byte[] packed) {
        long deadline = EntryLayout.deadline(packed);
        return deadline != Entry.NO_DEADLINE
                && expiry != ExpiryMode.IGNORE
                && deadline < dueBefore();
    }

    /** The earliest deadline of a key that is alive. */
    long dueBefore() {
        return now() + 1 - keyspace.graceMillis;
    }

    boolean removesDueKeys(int index) {
        return expiry == ExpiryMode.REMOVE && !isMirror(index);
    }

    Shard shard(Key key) {
        return shard(key.shard());
    }

    Shard[] allShards() {
        if (held != Keyspace.ALL_SHARDS) {
            throw new IllegalStateException("every shard must be locked");
        }
        return keyspace.shards;
    }

    Shard shard(int index) {
        if ((held & (1L << index)) == 0) {
            throw new IllegalStateException("shard " + index + " is not locked");
        }
        return keyspace.shards[index];
    }

    private Shard first(long shardSet) {
        return keyspace.shards[Long.numberOfTrailingZeros(shardSet)];
    }

    private long sum(ToLongFunction<Shard> counter) {
        long sum = 0;
        for (Shard shard : allShards()) {
            sum += counter.applyAsLong(shard);
        }
        return sum;
    }
}
