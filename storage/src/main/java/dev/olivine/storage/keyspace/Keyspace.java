package dev.olivine.storage.keyspace;

import dev.olivine.storage.AccessTracking;
import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.change.ChangeListener;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.MovedValues;
import dev.olivine.storage.table.ValuePlacement;
import dev.olivine.storage.value.SpareChunks;

import org.jspecify.annotations.Nullable;

import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * All the databases of one server, split into {@link #SHARDS} shards by the hash of each key. Reach
 * their keys through a {@link LockedKeyspace}.
 *
 * <p>Each shard's lock guards that shard's tables. State that spans shards changes only with every
 * shard locked, so holding any one of them is enough to read it. These locks are taken and released
 * in different methods, which is why the fields carry comments instead of {@code @GuardedBy}.
 */
public final class Keyspace {

    public static final int SHARDS = Key.SHARDS;

    public static final long ALL_SHARDS = -1L;

    /** The most that a key and its value can take together. */
    public static final int MAX_ENTRY_BYTES = EntryLayout.MAX_BYTES;

    private static final int EMPTY_SHARD_BYTES = 192;

    final Shard[] shards = new Shard[SHARDS];
    final ShardLocks locks = new ShardLocks(shards);
    final BusyScriptGate busyScriptGate = new BusyScriptGate(locks);
    final InstantSource clock;

    /**
     * How long a key outlasts its deadline. The system's milliseconds are rounded down, so as in
     * Redis a key gets one more, and never less than its TTL. A clock that a test moves is taken at
     * its word.
     */
    final int graceMillis;

    /** Used only with every shard locked. */
    final RandomGenerator random;

    /** Used only by the thread that reads the open snapshot. */
    final TableCapture.StepEntries captureStep = TableCapture.newStepEntries();

    final AtomicLong usedBytes;
    final AtomicLong fragmentedBytes = new AtomicLong();
    final AtomicLong retainedBytes = new AtomicLong();
    final AtomicLong pinnedBytes = new AtomicLong();
    final AtomicLong defragmentedKeys = new AtomicLong();

    final AtomicInteger openOrderedSnapshots = new AtomicInteger();
    volatile CompactLimits compactLimits = CompactLimits.DEFAULT;
    volatile CollectionLimits collectionLimits = CollectionLimits.DEFAULT;
    volatile AccessTracking accessTracking = AccessTracking.RECENCY;

    /**
     * The latest reading of the clock, by any thread. Recording a key's use is not worth a reading
     * of its own.
     */
    final AtomicLong approximateNow;

    /** Set once every table has its keys in order. */
    volatile boolean indexed;

    /** Set only with every shard locked. */
    volatile boolean snapshotOpen;

    volatile Snapshot.SnapshotProgress snapshotProgress = Snapshot.SnapshotProgress.NONE;

    /** Null unless values on disk are being relocated. Set only with every shard locked. */
    @Nullable MovedValues movedValues;

    /** Set only with every shard locked. */
    volatile List<Bytes> libraries = List.of();

    /** In the order of their types' names. Set only with every shard locked. */
    volatile List<AuxiliaryValue<?>> auxiliary = List.of();

    final List<Consumer<LockedKeyspace>> auxiliaryListeners = new CopyOnWriteArrayList<>();

    /** This is completed, and replaced, each time that the snapshot frees retained memory. */
    private volatile CompletableFuture<Boolean> released = new CompletableFuture<>();

    /** See {@link Database#setMirror}. Changed only with every shard locked. */
    final boolean[] mirrored;

    /**
     * Replaced whole under this object's monitor, so that a unit reads it once and with no lock.
     */
    volatile ChangeListener[] changeListeners = {};

    private boolean partitioned;
    private final int databases;
    final ValuePlacement placement;
    final SpareChunks spareChunks = new SpareChunks();
    private final ModuleTypes moduleTypes;
    private final KeyHasher hasher;

    /** Makes an empty keyspace that holds only Redis's own types. */
    public Keyspace(
            int databases, boolean valuesOnDisk, InstantSource clock, RandomGenerator seeds) {
        this(databases, valuesOnDisk, ModuleTypes.NONE, clock, seeds);
    }

    /**
     * Makes an empty keyspace.
     *
     * @param valuesOnDisk whether long values are kept so that they can leave memory
     * @param seeds seeds the hash, so clients must not be able to guess it
     */
    public Keyspace(
            int databases,
            boolean valuesOnDisk,
            ModuleTypes moduleTypes,
            InstantSource clock,
            RandomGenerator seeds) {
        this.databases = databases;
        this.moduleTypes = moduleTypes;
        this.mirrored = new boolean[databases];
        this.placement = valuesOnDisk ? ValuePlacement.DISK : ValuePlacement.MEMORY;
        this.clock = clock;
        this.approximateNow = new AtomicLong(clock.millis());
        this.graceMillis = clock.equals(InstantSource.system()) ? 1 : 0;
        this.hasher = new KeyHasher(seeds);
        this.random = new SplittableRandom(seeds.nextLong());
        this.usedBytes = new AtomicLong(emptyBytes());
        Arrays.setAll(shards, _ -> new Shard(databases, new SplittableRandom(random.nextLong())));
    }

    /** Returns the bit set that holds only this shard. */
    long shardSetOf(Shard shard) {
        return 1L << Arrays.asList(shards).indexOf(shard);
    }

    public BusyScriptGate busyScriptGate() {
        return busyScriptGate;
    }

    /**
     * Has a listener hear of every unit that locks its shards from now on. To hear of the stored
     * data too, add it before the data is loaded.
     */
    public synchronized void addChangeListener(ChangeListener listener) {
        changeListeners =
                Stream.concat(Arrays.stream(changeListeners), Stream.of(listener))
                        .toArray(ChangeListener[]::new);
    }

    /** Units that are running may still commit to the listener. */
    public synchronized void removeChangeListener(ChangeListener listener) {
        changeListeners =
                Arrays.stream(changeListeners)
                        .filter(other -> !other.equals(listener))
                        .toArray(ChangeListener[]::new);
    }

    public ModuleTypes moduleTypes() {
        return moduleTypes;
    }

    public int databases() {
        return databases;
    }

    /**
     * Makes each database a part of the one that clients see, as on a cluster's node. Each begins
     * as a {@linkplain Database#setMirror mirror}. Call it before the keyspace is first locked.
     */
    public void partition() {
        partitioned = true;
        Arrays.fill(mirrored, true);
    }

    public boolean isPartitioned() {
        return partitioned;
    }

    public boolean valuesOnDisk() {
        return placement == ValuePlacement.DISK;
    }

    /**
     * Reads the clock, and keeps that time for recording uses of keys. Call it several times a
     * second.
     */
    public long tick() {
        while (true) {
            long before = approximateNow.get();
            long now = clock.millis();
            // A plain store could put an older reading back over another thread's.
            if (now == before || approximateNow.compareAndSet(before, now)) {
                return now;
            }
        }
    }

    public void configure(CompactLimits compactLimits, AccessTracking accessTracking) {
        this.compactLimits = compactLimits;
        this.accessTracking = accessTracking;
    }

    /** Lowers the limits on one collection, which a test could not otherwise reach. */
    public void limitCollections(CollectionLimits limits) {
        collectionLimits = limits;
    }

    /** Returns the source of each function library. A change makes a new list. */
    public List<Bytes> libraries() {
        return libraries;
    }

    public boolean hasAuxiliary() {
        return !auxiliary.isEmpty();
    }

    /** Returns the value of an auxiliary type, or null if there is none. */
    @SuppressWarnings("unchecked") // A keyspace has one type for each name.
    public <V> @Nullable V auxiliary(AuxiliaryType<V> type) {
        for (AuxiliaryValue<?> held : auxiliary) {
            if (held.type().name().equals(type.name())) {
                return (V) held.value();
            }
        }
        return null;
    }

    /**
     * Has a listener called after each change of an auxiliary value, be it by a command, a flush, a
     * load or a rollback. It gets the running unit, which holds every shard.
     */
    public void addAuxiliaryListener(Consumer<LockedKeyspace> listener) {
        auxiliaryListeners.add(listener);
    }

    /** Adds to {@link #usedBytes} what an extension has allocated for the keys, or has freed. */
    public void countExtensionBytes(long grownBytes) {
        usedBytes.addAndGet(grownBytes);
    }

    public boolean isIndexed() {
        return indexed;
    }

    /**
     * Puts every table's keys in order, and keeps them so from then on. It locks one shard at a
     * time, and leaves it as soon as somebody waits for it. Lock no shard first.
     */
    public void buildIndex() {
        KeyIndexBuilder.buildYielding(this);
    }

    public long hash(byte[] array, int offset, int length) {
        return hasher.hash(array, offset, length);
    }

    public Key key(Bytes bytes) {
        return hasher.key(bytes);
    }

    KeyHasher hasher() {
        return hasher;
    }

    /**
     * Returns the heap that keys, values and tables take. Unless every shard is locked, it may lag
     * by a thousandth, and at most a megabyte.
     */
    public long usedBytes() {
        return usedBytes.get();
    }

    /**
     * Returns the heap that the keys' slabs take beyond {@link #usedBytes}, to within 8 KB a table.
     * The {@link Defragmenter} gives it back.
     */
    public long fragmentedBytes() {
        return fragmentedBytes.get();
    }

    /**
     * Returns an estimate of the heap taken by old values that an open snapshot has yet to read.
     */
    public long retainedBytes() {
        return retainedBytes.get();
    }

    /** Returns what {@link #usedBytes} is while there is no data. */
    public long emptyBytes() {
        return SHARDS * (EMPTY_SHARD_BYTES + 4L * databases);
    }

    /** Returns how many keys the {@link Defragmenter} has moved so far. */
    public long defragmentedKeys() {
        return defragmentedKeys.get();
    }

    /** Returns how far the open snapshot has been read, which is all zeros if none is open. */
    public Snapshot.SnapshotProgress snapshotProgress() {
        return snapshotProgress;
    }

    public boolean hasOrderedSnapshots() {
        return openOrderedSnapshots.get() > 0;
    }

    /**
     * Returns an estimate of the heap taken by old values that only open {@link OrderedSnapshot}s
     * still show, and by a rewrite's notes of {@link MovedValues}.
     */
    public long pinnedBytes() {
        return pinnedBytes.get();
    }

    /** Waits while a snapshot retains old values and a condition holds. Lock no shard first. */
    public void awaitSnapshotWhile(BooleanSupplier isShortOfMemory) {
        for (var next = released;
                retainedBytes() > 0 && isShortOfMemory.getAsBoolean();
                next = released) {
            next.join();
        }
    }

    /**
     * Frees retained bytes and wakes the writers that wait for that. Only the snapshot's thread
     * calls it.
     */
    void release(long bytes) {
        if (bytes > 0) {
            retainedBytes.addAndGet(-bytes);
            CompletableFuture<Boolean> waitedFor = released;
            released = new CompletableFuture<>();
            waitedFor.complete(true);
        }
    }
}
