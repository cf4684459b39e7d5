package dev.olivine.server.memory;

import dev.olivine.storage.Keyspace;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Decides whether the keyspace may grow. It goes by size estimates, never by heap readings. */
public final class DataLimit {
    private final Keyspace keyspace;
    private final LongSupplier maxmemory;
    private final long defaultLimit;
    private final long ceiling;

    /** What running units are about to allocate. */
    private final AtomicLong claimed = new AtomicLong();

    /**
     * Makes a limit.
     *
     * @param maxmemory the setting, 0 when it is unset
     */
    public DataLimit(Keyspace keyspace, LongSupplier maxmemory, long defaultLimit, long ceiling) {
        this.keyspace = keyspace;
        this.maxmemory = maxmemory;
        this.defaultLimit = defaultLimit;
        this.ceiling = ceiling;
    }

    /** The limit in force. */
    public long bytes() {
        long setting = maxmemory.getAsLong();
        return setting == 0 ? defaultLimit : Math.min(setting, defaultLimit);
    }

    /**
     * Whether a command that stores about this much may start. As in Redis, it may cross the limit.
     * If only a snapshot is in its way, as after a FLUSHALL during a rewrite, this waits for that.
     */
    public boolean admits(long bytes) {
        while (true) {
            long used = keyspace.usedBytes();
            if (used > bytes() || used + bytes > ceiling) {
                return false;
            } else if (used + keyspace.retainedBytes() + bytes <= ceiling) {
                return true;
            }
            keyspace.awaitSnapshot();
        }
    }

    /** Claims room for an allocation that a request's size does not show. */
    public boolean claim(long bytes) {
        if (keyspace.usedBytes() + keyspace.retainedBytes() + claimed.addAndGet(bytes) > ceiling) {
            unclaim(bytes);
            return false;
        }
        return true;
    }

    /** Gives a claim up, once the keyspace counts what was allocated. */
    public void unclaim(long bytes) {
        claimed.addAndGet(-bytes);
    }
}
