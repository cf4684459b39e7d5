package dev.olivine.server.engine.memory;

import dev.olivine.storage.keyspace.Keyspace;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Decides whether the keyspace may grow. It goes by size estimates, never by heap readings. */
public final class DataLimit {
    private final Keyspace keyspace;
    private final LongSupplier maxmemory;
    private final long defaultLimit;
    private final long ceiling;
    private final long maxStringBytes;

    /** What running units are about to allocate. */
    private final AtomicLong claimed = new AtomicLong();

    /**
     * Makes a limit.
     *
     * @param maxmemory the setting, 0 when it is unset
     */
    public DataLimit(
            Keyspace keyspace,
            LongSupplier maxmemory,
            long defaultLimit,
            long ceiling,
            long maxStringBytes) {
        this.maxStringBytes = maxStringBytes;
        this.keyspace = keyspace;
        this.maxmemory = maxmemory;
        this.defaultLimit = defaultLimit;
        this.ceiling = ceiling;
    }

    /** Returns the limit in force. */
    public long bytes() {
        long setting = maxmemory.getAsLong();
        return setting == 0 ? defaultLimit : Math.min(setting, defaultLimit);
    }

    /** Returns the length of the longest string that could be read back. */
    public long maxStringBytes() {
        return maxStringBytes;
    }

    public boolean isOverCeiling(long usedBytes) {
        return usedBytes > ceiling;
    }

    /** Returns whether any of the reserve above {@code maxmemory} is left. */
    public boolean hasReserve() {
        return !isOverCeiling(keyspace.usedBytes());
    }

    public boolean isExceeded() {
        return keyspace.usedBytes() > bytes();
    }

    /**
     * Returns whether a command that stores about this much may start. As in Redis, it may cross
     * the limit.
     */
    public boolean admits(long bytes) {
        long used = keyspace.usedBytes();
        return used <= bytes() && used + keyspace.pinnedBytes() + bytes <= ceiling;
    }

    /**
     * Holds a write back, rather than refuse it, while old values that a snapshot has yet to read
     * take half of the room above the limit. The other half is for the old values that this write
     * gives the snapshot.
     */
    public void awaitSnapshot(long bytes) {
        if (keyspace.retainedBytes() > 0) {
            keyspace.awaitSnapshotWhile(
                    () -> keyspace.usedBytes() + oldBytes() + bytes > (defaultLimit + ceiling) / 2);
        }
    }

    /** Claims room for an allocation that a request's size does not show. */
    public boolean claim(long bytes) {
        if (keyspace.usedBytes() + oldBytes() + claimed.addAndGet(bytes) > ceiling) {
            unclaim(bytes);
            return false;
        }
        return true;
    }

    /** Gives a claim up, once the keyspace counts what was allocated. */
    public void unclaim(long bytes) {
        claimed.addAndGet(-bytes);
    }

    private long oldBytes() {
        return keyspace.retainedBytes() + keyspace.pinnedBytes();
    }
}
