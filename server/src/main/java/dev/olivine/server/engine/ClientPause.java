package dev.olivine.server.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * CLIENT PAUSE. It begins with every shard locked, and units look at it under their own locks, so
 * none that it stops is still running when the client has its reply. It goes by real time, whatever
 * the keyspace's clock says.
 */
public final class ClientPause {
    /** A hold has no end, so whoever it stops looks again this often, unless woken sooner. */
    private static final long HOLD_MILLIS = 1_000;

    private static final long NANOS_PER_MILLI = 1_000_000;

    /** Longer than any server runs, and short enough not to overflow in nanoseconds. */
    private static final long MAX_MILLIS = 100L * 365 * 24 * 3600 * 1000;

    @GuardedBy("this")
    private final Map<Long, Runnable> sleepers = new HashMap<>();

    private volatile boolean begun;
    private volatile boolean held;

    @GuardedBy("this")
    private boolean stopsAll;

    @GuardedBy("this")
    private long endNanos;

    /** As in Valkey, a second pause can lengthen the first and widen it, and no more. */
    public synchronized void begin(long millis, boolean all) {
        long left = timedMillisLeft();
        stopsAll = all || (stopsAll && left > 0);
        endNanos = System.nanoTime() + Math.clamp(millis, left, MAX_MILLIS) * NANOS_PER_MILLI;
        begun = true;
    }

    public void end() {
        synchronized (this) {
            begun = false;
        }
        wakeSleepers();
    }

    /**
     * Pauses writes for the server's own sake, until {@link #release}. CLIENT UNPAUSE cannot end
     * it.
     */
    void hold() {
        held = true;
    }

    public void release() {
        held = false;
        wakeSleepers();
    }

    public boolean isHeld() {
        return held;
    }

    /** Returns whether writes are paused. With no pause it takes no lock. */
    public boolean isOn() {
        return held || (begun && timedMillisLeft() > 0);
    }

    public synchronized boolean stopsReads() {
        return stopsAll && timedMillisLeft() > 0;
    }

    public long millisLeft() {
        return Math.max(timedMillisLeft(), held ? HOLD_MILLIS : 0);
    }

    private synchronized long timedMillisLeft() {
        long left = begun ? Math.ceilDiv(endNanos - System.nanoTime(), NANOS_PER_MILLI) : 0;
        begun = left > 0;
        return Math.max(left, 0);
    }

    /**
     * Waits for as long as the pause is to last just now. Returns false if the wait was cancelled.
     */
    public boolean awaitEnd(long client, CompletableFuture<?> cancelled) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        if (addSleeper(client, () -> over.complete(true))) {
            CompletableFuture.anyOf(
                            over.completeOnTimeout(true, millisLeft(), TimeUnit.MILLISECONDS),
                            cancelled)
                    .join();
        }
        removeSleeper(client);
        return !cancelled.isDone();
    }

    /**
     * Registers a client to be woken if the pause is ended early. Returns false if it is over
     * already.
     */
    public synchronized boolean addSleeper(long client, Runnable wake) {
        sleepers.put(client, wake);
        return isOn();
    }

    public synchronized void removeSleeper(long client) {
        sleepers.remove(client);
    }

    public synchronized boolean hasSleeper(long client) {
        return sleepers.containsKey(client);
    }

    private void wakeSleepers() {
        List<Runnable> woken;
        synchronized (this) {
            woken = List.copyOf(sleepers.values());
        }
        woken.forEach(Runnable::run);
    }
}
