package dev.olivine.server.engine.memory;

import dev.olivine.storage.keyspace.Keyspace;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Decides whether the keyspace may grow. It goes by counted sizes, never by heap readings.
 *
 * <p>There are two limits. {@code maxmemory} bounds the live bytes. The {@link HeapPlan} bounds the
 * <em>footprint</em>, which adds the free space in slabs, what clients have borrowed, and what is
 * set aside for Lua.
 */
public final class DataLimit {
    private static final long MEGABYTE = 1 << 20;

    private final Keyspace keyspace;
    private final HeapPlan heap;
    private final LongSupplier maxmemory;
    private final LongSupplier lentBytes;

    /** The footprint at which the reserve begins. */
    private final long reserveStart;

    private final long ceiling;

    /** What running units are about to allocate. */
    private final AtomicLong claimed = new AtomicLong();

    /** What is set aside for Lua. Only a thread that has the whole keyspace changes it. */
    private volatile long scriptBytes;

    /**
     * Makes a limit.
     *
     * @param maxmemory the setting, 0 when it is unset
     * @param lentBytes how much of the data's share must be left to clients
     */
    public DataLimit(
            Keyspace keyspace, HeapPlan heap, LongSupplier maxmemory, LongSupplier lentBytes) {
        this.keyspace = keyspace;
        this.heap = heap;
        this.maxmemory = maxmemory;
        this.lentBytes = lentBytes;
        this.ceiling = heap.ceilingBytes();
        this.reserveStart = ceiling - heap.reserveBytes();
    }

    /** Returns a limit with no {@code maxmemory} and no clients. */
    public static DataLimit of(Keyspace keyspace, HeapPlan heap) {
        return new DataLimit(keyspace, heap, () -> 0, () -> 0);
    }

    /** Returns the limit in force on the live bytes. */
    public long bytes() {
        long setting = maxmemory.getAsLong();
        return setting == 0 ? heap.dataBytes() : Math.min(setting, heap.dataBytes());
    }

    /** Returns the most that the live bytes could be, whatever {@code maxmemory} says. */
    public long heapBytesForData() {
        return heap.dataBytes();
    }

    /** Returns the length of the longest string that could be read back. */
    public long maxStringBytes() {
        return heap.maxStringBytes();
    }

    /**
     * Returns the most that a command could read from disk and still have room for, with a margin
     * for other clients.
     */
    public long maxFetchBytes() {
        return heap.maxClientBytes() / 5 * 4;
    }

    /** Returns whether the reserve would be used up with so many live bytes. */
    public boolean isOverCeiling(long usedBytes) {
        return footprint(usedBytes) > ceiling;
    }

    /** Returns whether any of the reserve above {@code maxmemory} is left. */
    public boolean hasReserve() {
        return !isOverCeiling(keyspace.usedBytes());
    }

    /** Returns whether keys should be evicted. */
    public boolean isExceeded() {
        long used = keyspace.usedBytes();
        // No slab is given back while a cursor is open, so evicting would not lower the footprint.
        return used > bytes()
                || (footprint(used) > reserveStart && !keyspace.hasOrderedSnapshots());
    }

    /**
     * Returns whether a command that stores about this much may start. As in Redis, it may cross
     * the limit.
     */
    public boolean admits(long bytes) {
        return keyspace.usedBytes() <= bytes() && heapAdmits(bytes);
    }

    /** As {@link #admits}, whatever {@code maxmemory} says. If not, defragmenting may help. */
    public boolean heapAdmits(long bytes) {
        long footprint = footprint(keyspace.usedBytes());
        return footprint <= reserveStart && footprint + keyspace.pinnedBytes() + bytes <= ceiling;
    }

    /**
     * Holds a write back, rather than refuse it, while old values that a snapshot has yet to read
     * take half of the reserve. The other half is for the old values that this write gives the
     * snapshot.
     */
    public void awaitSnapshot(long bytes) {
        if (snapshotRetainsValues() && fillsHalfTheReserve(bytes)) {
            keyspace.awaitSnapshotWhile(() -> fillsHalfTheReserve(bytes));
        }
    }

    /** Returns false if {@link #awaitSnapshot} would not wait. */
    public boolean snapshotRetainsValues() {
        return keyspace.retainedBytes() > 0;
    }

    /** Claims room for an allocation that a request's size does not show. */
    public boolean claim(long bytes) {
        if (footprintWithOldValues() + claimed.addAndGet(bytes) > ceiling) {
            unclaim(bytes);
            return false;
        }
        return true;
    }

    /** Gives a claim up, once the keyspace counts what was allocated. */
    public void unclaim(long bytes) {
        claimed.addAndGet(-bytes);
    }

    /**
     * Changes how much is set aside for one of Lua's interpreters, and returns how much that now
     * is. It can grow into half of the reserve. The other half is for the script's writes. The
     * caller must have the whole keyspace to itself.
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer at a time.
    public long resizeScriptRoom(long oldBytes, long wantedBytes) {
        // The room is taken first and checked afterwards, so that clients cannot borrow it too.
        scriptBytes += wantedBytes - oldBytes;
        long excess = footprintWithOldValues() + claimed.get() - (reserveStart + ceiling) / 2;
        long refused = Math.clamp(excess, 0, Math.max(0, wantedBytes - oldBytes));
        scriptBytes -= refused;
        return wantedBytes - refused;
    }

    /** Returns how much of the data's share clients could have now. */
    public long lendableBytes() {
        long taken = keyspace.usedBytes() + keyspace.fragmentedBytes() + oldBytes() + claimed.get();
        // It ends where eviction begins, so that evicting for what they borrow does make room.
        return Math.clamp(reserveStart - taken - scriptBytes, 0, heap.maxLoanBytes());
    }

    /** Returns the error for a write that there is no room for, which names what has taken it. */
    public String describeShortage() {
        long used = keyspace.usedBytes();
        long lent = lentBytes.getAsLong();
        long pinned = keyspace.pinnedBytes();
        long most = Math.max(Math.max(lent, pinned), scriptBytes);
        if (used > bytes() || footprint(used) + pinned <= reserveStart || most < MEGABYTE) {
            return "OOM command not allowed when used memory > 'maxmemory'.";
        }
        String holders =
                most == lent
                        ? "clients' connections and buffers"
                        : most == pinned ? "open cursors" : "scripts and functions";
        return "OOM command not allowed while %s hold %d MB of the room for data; %s some, or give the server more memory"
                .formatted(
                        holders,
                        most / MEGABYTE,
                        most == lent || most == pinned ? "close" : "remove");
    }

    private long footprint(long usedBytes) {
        return usedBytes + keyspace.fragmentedBytes() + lentBytes.getAsLong() + scriptBytes;
    }

    private long footprintWithOldValues() {
        return footprint(keyspace.usedBytes()) + oldBytes();
    }

    private long oldBytes() {
        return keyspace.retainedBytes() + keyspace.pinnedBytes();
    }

    private boolean fillsHalfTheReserve(long bytes) {
        return footprintWithOldValues() + bytes > (reserveStart + ceiling) / 2;
    }
}
