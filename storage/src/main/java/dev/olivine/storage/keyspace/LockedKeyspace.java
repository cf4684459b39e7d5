package dev.olivine.storage.keyspace;

import dev.olivine.storage.ExpiryMode;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.change.ChangeObserver;
import dev.olivine.storage.change.ChangeObservers;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.value.CollectionViews;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.BooleanSupplier;

/**
 * One thread's access to the keyspace. A <em>unit</em> of work locks some shards, reads and writes
 * through a {@link Database} at one fixed time, and unlocks.
 *
 * <p>A unit locks all of its shards at once and in ascending order, and can add none later, so
 * units never deadlock. The object is reused from one unit to the next, and is not thread-safe.
 *
 * <p>It has only what every unit needs. See {@link MemoryAccount}, {@link ValueTiering}, {@link
 * WholeKeyspace}, {@link KeySampler}, {@link KeyspaceTotals}, {@link WatchedKeys} and {@link
 * BusyScriptGate} for the rest.
 */
public final class LockedKeyspace {

    private static final long UNREAD = Long.MIN_VALUE;

    final Keyspace keyspace;
    private final Shard[] shards;
    private final ShardLocks locks;
    final ExpiryMode.Listener listener;
    final ValueSupplier values;
    final MemoryAccount memory;
    final ChangeObservers observers = new ChangeObservers();
    final CollectionViews views = new CollectionViews();
    private final ValueTiering tiering = new ValueTiering(this);
    private Database database;
    private ExpiryMode expiry = ExpiryMode.REMOVE;
    private BooleanSupplier readsClock = () -> true;
    private boolean waitsForBusyScript = true;
    private boolean ignoresUses;

    private boolean hasReservation;
    private long held;
    private long now = UNREAD;
    private long logPosition;

    /** See {@link #edits()}. */
    long edits;

    /** Whether the changes restore what a snapshot or a log holds. */
    boolean loadsStoredData;

    /** Null unless the unit may be rolled back. */
    @Nullable UndoLog undoLog;

    public LockedKeyspace(Keyspace keyspace, ExpiryMode.Listener listener, ValueSupplier values) {
        this.values = values;
        this.keyspace = keyspace;
        this.shards = keyspace.shards;
        this.locks = keyspace.locks;
        this.listener = listener;
        this.memory = new MemoryAccount(keyspace);
        this.database = new Database(this, 0);
    }

    /** Returns an instance that treats expired keys as alive, for loading and saving. */
    public static LockedKeyspace ignoringExpiry(Keyspace keyspace, ValueSupplier values) {
        LockedKeyspace locked = new LockedKeyspace(keyspace, (_, _) -> {}, values);
        locked.useExpiry(ExpiryMode.IGNORE);
        locked.loadsStoredData = true;
        return locked;
    }

    /** Locks a bit set of shards, which begins a unit. */
    public void lock(long shardSet) {
        if (held != 0) {
            throw new IllegalStateException("a unit cannot add locks");
        }
        if (hasReservation && locks.isEveryShardWanted()) {
            endReservation();
        }
        if (shardSet != 0 && !hasReservation) {
            keyspace.busyScriptGate.lock(shardSet, !waitsForBusyScript);
        }
        long latest = 0;
        if (shardSet == Keyspace.ALL_SHARDS) {
            latest = locks.summary.gather(shards, memory);
        } else {
            for (long rest = shardSet; rest != 0; rest &= rest - 1) {
                latest = Math.max(latest, first(rest).logPosition);
            }
        }
        logPosition = latest;
        held = shardSet;
        now = UNREAD;
        beginCollecting();
    }

    /**
     * Locks every shard for a run of units, if nobody else is using any. The units then take no
     * lock of their own, but may still use only the shards that they name. The reservation ends
     * with the first unit that finds another thread waiting.
     *
     * <p>Between units, the caller must {@link #endReservation} before it waits for anything.
     */
    public void reserveShards() {
        // A snapshot's thread locks one shard after another, and would wait for each.
        if (!hasReservation && !keyspace.snapshotOpen && locks.tryLockEveryShard()) {
            hasReservation = true;
            if (keyspace.busyScriptGate.isClosed()) {
                endReservation();
            }
        }
    }

    /** Makes the locks of any reservation those of the running unit, which names every shard. */
    void takeOverReservation() {
        hasReservation = false;
    }

    /** Ends any reservation. No unit may be running. */
    public void endReservation() {
        if (hasReservation) {
            hasReservation = false;
            locks.unlock(Keyspace.ALL_SHARDS);
        }
    }

    /**
     * Sets whether {@link #lock} waits at a closed {@link BusyScriptGate}, or throws its refusal.
     */
    public void waitForBusyScript(boolean waits) {
        waitsForBusyScript = waits;
    }

    /**
     * Lets {@link #now} take the latest reading of the clock, whoever made it. A unit that wants
     * the time asks the given test, and reads the clock itself only if that says so.
     */
    public void readClockOnlyIf(BooleanSupplier readsClock) {
        this.readsClock = readsClock;
    }

    public boolean holdsEveryShard() {
        return held == Keyspace.ALL_SHARDS;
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
        views.takeBack();
        observers.clear();
        if (undoLog != null) {
            undoLog = null;
        }
        if (memory.grownBytes != 0) {
            memory.moveTo(first(held), holdsEveryShard());
        }
        if (held != 0 && !hasReservation) {
            locks.unlock(held);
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
        // Storing a reference costs a barrier of the garbage collector, and the mode rarely
        // changes.
        if (this.expiry != expiry) {
            this.expiry = expiry;
        }
    }

    /** Runs an action that changes nothing, and lets it see the keys and fields that are due. */
    public void showingDueKeys(Runnable action) {
        ExpiryMode usual = expiry;
        expiry = ExpiryMode.IGNORE;
        try {
            action.run();
        } finally {
            expiry = usual;
        }
    }

    /** Adds an observer of this unit's changes, until it unlocks. */
    public void observe(ChangeObserver observer) {
        observers.add(observer);
    }

    public MemoryAccount memory() {
        return memory;
    }

    /** Returns the views of collections. They are taken back at {@link #unlock}, if not before. */
    public CollectionViews views() {
        return views;
    }

    public WholeKeyspace whole() {
        return new WholeKeyspace(this);
    }

    public ValueTiering tiering() {
        return tiering;
    }

    /**
     * Returns the time in Unix milliseconds. It stands still from its first use until the next
     * lock.
     */
    public long now() {
        if (now == UNREAD) {
            now = readsClock.getAsBoolean() ? keyspace.tick() : keyspace.approximateNow.get();
        }
        return now;
    }

    /** Returns whether a key that is given this deadline should be deleted instead. */
    public boolean hasPassed(long deadline) {
        return expiry != ExpiryMode.IGNORE && deadline <= now();
    }

    /** Returns whether this unit replays a log, instead of serving a client. */
    public boolean isReplaying() {
        return expiry == ExpiryMode.IGNORE;
    }

    public Database database(int index) {
        if (database.index() != index) {
            database = new Database(this, index);
        }
        return database;
    }

    /** Returns a count of the changes that commands have made. Expiry does not count. */
    public long edits() {
        return edits;
    }

    /** Returns the log position that covers everything that this unit can have seen. */
    public long logPosition() {
        return logPosition;
    }

    /** Sets {@link #logPosition} directly, for a log whose positions have no single order. */
    public void dependOn(long position) {
        logPosition = position;
    }

    /** Marks the locked shards as depending on the log up to a position. */
    public void stamp(long position) {
        logPosition = position;
        if (keyspace.isPartitioned()) {
            return; // The parts of a partitioned keyspace share the shards, but not a log.
        } else if (holdsEveryShard()) {
            locks.summary.stamp(shards, position);
            return;
        }
        for (long rest = held; rest != 0; rest &= rest - 1) {
            first(rest).logPosition = position;
            locks.summary.forget();
        }
    }

    /** Returns whether a database is a mirror. Any locked shard will do. */
    boolean isMirror(int index) {
        return keyspace.mirrored[index];
    }

    /** Sets whether lookups and changes count as uses of the keys that exist. */
    public void countUses(boolean counted) {
        ignoresUses = !counted;
    }

    /** Notes that a key was stored or overwritten. */
    void noteWrite(Shard shard, PackedEntry packed, boolean created) {
        noteUse(shard, packed, created || keyspace.accessTracking.tracksChanges());
    }

    /** Notes a change to a key whose lookup has counted as its use, unless only changes do. */
    void noteEdit(Shard shard, KeyTable table, Key key) {
        if (keyspace.accessTracking.tracksChanges()) {
            noteUse(shard, table.entry(table.find(key)), true);
        }
    }

    /** Notes a use of a key. With {@code startsOver}, it is as if the key were new. */
    void noteUse(Shard shard, PackedEntry packed, boolean startsOver) {
        if (ignoresUses && !startsOver) {
            return;
        }
        long time = keyspace.graceMillis == 0 ? now() : keyspace.approximateNow.get();
        int old = packed.use();
        int use =
                startsOver
                        ? keyspace.accessTracking.initial(time)
                        : keyspace.accessTracking.afterUse(old, time, shard.random);
        if (use != old) {
            packed.setUse(use);
        }
    }

    boolean isDue(PackedEntry packed) {
        return isDue(packed.deadline());
    }

    boolean isDue(long deadline) {
        return deadline != Entry.NO_DEADLINE
                && expiry != ExpiryMode.IGNORE
                && deadline < dueBefore();
    }

    /** Returns the earliest deadline of a key that is alive. */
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
        return shards;
    }

    Shard shard(int index) {
        if ((held & (1L << index)) == 0) {
            throw new IllegalStateException("shard " + index + " is not locked");
        }
        return shards[index];
    }

    private Shard first(long shardSet) {
        return shards[Long.numberOfTrailingZeros(shardSet)];
    }
}
