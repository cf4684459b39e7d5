package dev.olivine.storage.keyspace;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;

/**
 * One unit's hold on the whole keyspace, in place of its locks. Nobody can be told anything while
 * waiting for a lock. So a unit that runs long lets its locks go, and whoever then gets one finds
 * the monopoly, and either gives up or waits for its end.
 *
 * <p>It begins and ends with every shard locked, so it is seen at a unit's first lock or not at
 * all.
 */
public final class BusyScriptGate {
    private volatile @Nullable RuntimeException refusal;
    private CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean abandoned;

    BusyScriptGate() {}

    public boolean isHeld() {
        return refusal != null;
    }

    /** Throws its holder's refusal, if it is held. */
    public void refuseIfHeld() {
        RuntimeException held = refusal;
        if (held != null) {
            throw held;
        }
    }

    /**
     * Whether its holder stopped half-way. From then on no client may see the keyspace, and nothing
     * of it may be logged or saved.
     */
    public boolean isAbandoned() {
        return abandoned;
    }

    /** Locks a shard once nobody has the monopoly, or with {@code givesUp}, throws its refusal. */
    void lock(Shard shard, boolean givesUp) {
        shard.lock.lock();
        if (refusal != null) {
            awaitEnd(shard, givesUp);
        }
    }

    /**
     * Trades the locks of every shard for the gate. The script goes on using the keyspace as
     * before.
     *
     * @param refusal what is thrown at the threads that do not wait
     */
    public static void close(LockedKeyspace locked, RuntimeException refusal) {
        Shard[] shards = locked.allShards();
        BusyScriptGate gate = locked.keyspace.busyScriptGate;
        gate.ended = new CompletableFuture<>();
        gate.refusal = refusal;
        for (Shard shard : shards) {
            shard.lock.unlock();
        }
    }

    /** Takes the locks back. See {@link #isAbandoned} for a script that stops half-way. */
    public static void open(LockedKeyspace locked, boolean halfWay) {
        BusyScriptGate gate = locked.keyspace.busyScriptGate;
        for (Shard shard : locked.allShards()) {
            shard.lock.lock();
        }
        if (halfWay) {
            gate.abandoned = true;
        } else {
            gate.refusal = null;
        }
        gate.ended.complete(true);
    }

    private void awaitEnd(Shard shard, boolean givesUp) {
        for (RuntimeException held = refusal;
                held != null && (givesUp || !abandoned);
                held = refusal) {
            CompletableFuture<Boolean> end = ended;
            shard.lock.unlock();
            if (givesUp) {
                throw held;
            }
            end.join();
            shard.lock.lock();
        }
    }
}
