package dev.olivine.server.session;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.WatchedKeys;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** A client's open transaction and its watched keys, both counted against its memory. */
public final class MultiState {
    /**
     * A transaction's first bytes are not counted, since reserving writes a counter that all share.
     */
    private static final int UNCOUNTED_BYTES = 1024;

    private final MemoryAllowance allowance;
    private final WatchedKeys watch = new WatchedKeys();
    private @Nullable Transaction transaction;
    private long reservedBytes;
    private long copyBytes;
    private long watchBytes;

    /** Counts the connections that watch a key. It is null for a client that is no connection. */
    @Nullable LongAdder watchingClients;

    MultiState(MemoryAllowance allowance) {
        this.allowance = allowance;
    }

    /** Returns the transaction between MULTI and EXEC, or null. */
    public @Nullable Transaction transaction() {
        return transaction;
    }

    public void begin() {
        transaction = new Transaction();
    }

    /** Reserves the memory for one more request of the open transaction, or returns false. */
    public boolean reserve(long cost) {
        long more =
                Objects.requireNonNull(transaction).bytes()
                        + cost
                        - UNCOUNTED_BYTES
                        - reservedBytes;
        if (more > 0 && !allowance.reserve(more)) {
            return false;
        }
        reservedBytes += Math.max(more, 0);
        return true;
    }

    /** Reserves the memory for a copy that EXEC will make of a request, or returns false. */
    public boolean reserveCopy(long bytes) {
        boolean granted = allowance.reserve(bytes);
        copyBytes += granted ? bytes : 0;
        return granted;
    }

    /** Drops the transaction, if one is open. */
    public void end() {
        if (transaction != null) {
            allowance.release(reservedBytes + copyBytes);
            copyBytes = 0;
            reservedBytes = 0;
            transaction = null;
        }
    }

    public WatchedKeys watch() {
        return watch;
    }

    /**
     * Counts memory for watched keys, or gives it back if negative. Returns false if there is none
     * left.
     */
    public boolean chargeWatch(long bytes) {
        if (bytes < 0) {
            allowance.release(-bytes);
        } else if (!allowance.reserve(bytes)) {
            return false;
        }
        if (watchingClients != null && (watchBytes == 0 || watchBytes + bytes == 0)) {
            watchingClients.add(Long.signum(bytes));
        }
        watchBytes += bytes;
        return true;
    }

    /** Stops watching keys. Their shards must be locked. */
    public void unwatch(LockedKeyspace keyspace) {
        watch.clear(keyspace);
        if (watchBytes > 0) {
            chargeWatch(-watchBytes);
        }
    }

    /** Returns the shards of the queued commands and the watched keys, as a bit set. */
    public long shardSet() {
        return watch.shardSet() | (transaction == null ? 0 : transaction.shardSet());
    }
}
