package dev.olivine.storage.keyspace;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;

/**
 * Lets a long script keep the whole keyspace to itself without holding its locks.
 *
 * <p>A thread that waits for a shard's lock cannot answer its client with BUSY. So a script that
 * runs long closes this gate and releases its locks. Whoever then gets a lock finds the gate
 * closed, and either throws the script's refusal or waits for the gate to open.
 *
 * <p>The gate closes and opens with every shard locked, which is what guards {@code ended}. So it
 * cannot close while another thread holds a shard.
 *
 * <p>DEBUG SLEEP {@linkplain #stallDuring stalls} the server at the same gate, since requests that
 * lock no shard pass it too.
 */
public final class BusyScriptGate {
    private final ShardLocks locks;
    private volatile @Nullable RuntimeException refusal;
    private CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean abandoned;
    private volatile @Nullable CompletableFuture<Boolean> stall;

    /** Whether the gate is closed or stalled. Every request asks, so that takes one read. */
    private volatile boolean holdsRequests;

    BusyScriptGate(ShardLocks locks) {
        this.locks = locks;
    }

    public boolean isClosed() {
        return refusal != null;
    }

    /** Returns whether a request that arrives must {@link #awaitStall} and may then be refused. */
    public boolean holdsRequests() {
        return holdsRequests;
    }

    /** Waits for the end of any stall. No shard may be locked. */
    public void awaitStall() {
        CompletableFuture<Boolean> end = stall;
        if (end != null) {
            end.join();
        }
    }

    /** Has every request wait while an action runs. Every shard must be locked, and stays so. */
    public static void stallDuring(LockedKeyspace locked, Runnable action) {
        var _ = locked.allShards();
        locked.takeOverReservation();
        BusyScriptGate gate = locked.keyspace.busyScriptGate;
        CompletableFuture<Boolean> end = new CompletableFuture<>();
        gate.stall = end;
        gate.holdsRequests = true;
        try {
            action.run();
        } finally {
            gate.holdsRequests = false;
            gate.stall = null;
            end.complete(true);
        }
    }

    /** Throws the script's refusal if the gate is closed. */
    public void refuseIfClosed() {
        RuntimeException held = refusal;
        if (held != null) {
            throw held;
        }
    }

    /**
     * Returns whether the script was stopped half-way. From then on no client may see the keyspace,
     * and nothing of it may be logged or saved.
     */
    public boolean isAbandoned() {
        return abandoned;
    }

    /**
     * Locks a bit set of shards once the gate is open. With {@code givesUp}, it throws the refusal
     * instead of waiting.
     */
    void lock(long shardSet, boolean givesUp) {
        locks.lock(shardSet);
        if (refusal != null) {
            awaitEnd(shardSet, givesUp);
        }
    }

    /**
     * Trades the locks of every shard for the gate. The script goes on using the keyspace as
     * before.
     *
     * @param refusal what is thrown at the threads that do not wait
     */
    public static void close(LockedKeyspace locked, RuntimeException refusal) {
        var _ = locked.allShards();
        locked.takeOverReservation();
        BusyScriptGate gate = locked.keyspace.busyScriptGate;
        gate.ended = new CompletableFuture<>();
        gate.refusal = refusal;
        gate.holdsRequests = true;
        gate.locks.unlock(Keyspace.ALL_SHARDS);
    }

    /** Takes the locks back. See {@link #isAbandoned} for a script that stops half-way. */
    public static void open(LockedKeyspace locked, boolean halfWay) {
        BusyScriptGate gate = locked.keyspace.busyScriptGate;
        gate.locks.lock(Keyspace.ALL_SHARDS);
        if (halfWay) {
            gate.abandoned = true;
        } else {
            gate.refusal = null;
            gate.holdsRequests = false;
        }
        gate.ended.complete(true);
    }

    private void awaitEnd(long shardSet, boolean givesUp) {
        for (RuntimeException held = refusal;
                held != null && (givesUp || !abandoned);
                held = refusal) {
            CompletableFuture<Boolean> end = ended;
            locks.unlock(shardSet);
            if (givesUp) {
                throw held;
            }
            end.join();
            locks.lock(shardSet);
        }
    }
}
