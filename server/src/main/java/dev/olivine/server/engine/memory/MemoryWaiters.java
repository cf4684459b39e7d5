package dev.olivine.server.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The clients whose large requests or replies wait for room in the {@link ClientMemoryPool}.
 *
 * <p>A buffer grows step by step as its bytes arrive, so clients that wait hold memory, and could
 * wait for each other for ever. So a step is granted only if <em>all</em> that the client expects
 * to need is free at that moment. The client that was granted a step last can then always finish,
 * and what it releases lets the one before it finish. Nothing is set aside for bytes that have not
 * come.
 *
 * <p>That fails if a request outgrows its estimate, or memory is held by clients that make no
 * progress. So when nothing large has been released for a while, each waiter gets its step if that
 * fits, and is otherwise refused.
 */
final class MemoryWaiters {
    /** Waiting ends after this many ticks with no progress. */
    static final int STALLED_TICKS = 50;

    /** The longest that one request waits, over all of its steps. */
    static final int MAX_TICKS = 600;

    /**
     * After this many ticks a waiter holds later ones back, for as long as memory is being
     * released, so that smaller requests cannot starve it.
     */
    private static final int OVERTAKEN_TICKS = 10;

    /**
     * A waiter holds others back for at most this long. If it still lacks room by then, idle or
     * stuck clients have that room, and delaying the others cannot help.
     */
    private static final int MAX_HOLDING_BACK_TICKS = 50;

    /** Releasing this much counts as progress. */
    private static final long PROGRESS_BYTES = 64 * 1024;

    private static final class Waiter {
        final ClientMemoryAccount account;
        final long bytes;
        final long expectedBytes;
        final boolean holdsMuch;
        final CompletableFuture<Boolean> granted = new CompletableFuture<>();
        int ticks;
        int ticksHoldingBack;

        Waiter(ClientMemoryAccount account, long bytes, long expectedBytes) {
            this.account = account;
            this.bytes = bytes;
            this.expectedBytes = expectedBytes;
            this.holdsMuch = account.heldBytes() >= PROGRESS_BYTES;
        }

        boolean holdsOthersBack() {
            return ticks >= OVERTAKEN_TICKS && ticksHoldingBack < MAX_HOLDING_BACK_TICKS;
        }
    }

    private final ClientMemoryPool pool;

    @GuardedBy("this")
    private final List<Waiter> waiters = new ArrayList<>();

    @GuardedBy("this")
    private int ticksWithoutProgress;

    private volatile int count;

    MemoryWaiters(ClientMemoryPool pool) {
        this.pool = pool;
    }

    int count() {
        return count;
    }

    /** Returns true once the bytes are taken from the pool, or false if they are refused. */
    boolean await(ClientMemoryAccount account, long bytes, long expectedBytes) {
        Waiter waiter = new Waiter(account, bytes, expectedBytes);
        synchronized (this) {
            waiters.add(waiter);
            count = waiters.size();
            grant();
        }
        return waiter.granted.join();
    }

    void released(long bytes) {
        // A small release is left to the next tick, so that ordinary requests share no lock.
        if (bytes >= PROGRESS_BYTES && count > 0) {
            synchronized (this) {
                ticksWithoutProgress = 0;
                grant();
            }
        }
    }

    synchronized void tick() {
        ticksWithoutProgress = waiters.isEmpty() ? 0 : ticksWithoutProgress + 1;
        boolean isHeldBack = false;
        for (Waiter waiter : waiters) {
            waiter.ticks++;
            waiter.account.waitedTicks++;
            if (!isHeldBack && waiter.holdsOthersBack()) {
                waiter.ticksHoldingBack++;
                isHeldBack = true;
            }
        }
        grant();
    }

    /** Grants or refuses what can be, oldest first. */
    synchronized void grant() {
        long free = pool.freeForLargeBytes();
        boolean overtakes = true;
        for (Iterator<Waiter> each = waiters.iterator(); each.hasNext(); ) {
            Waiter waiter = each.next();
            if (waiter.account.refusesToWait()) {
                waiter.granted.complete(false);
            } else if (waiter.expectedBytes <= free
                    && (overtakes || waiter.holdsMuch)
                    && pool.take(waiter.bytes, true)) {
                free -= waiter.expectedBytes;
                waiter.granted.complete(true);
            } else if (ticksWithoutProgress >= STALLED_TICKS
                    || waiter.account.waitedTicks >= MAX_TICKS) {
                boolean granted = waiter.bytes > 0 && pool.take(waiter.bytes, true);
                if (!granted && waiter.holdsMuch) {
                    ticksWithoutProgress = 0; // What it now releases may do for the others.
                }
                waiter.granted.complete(granted);
            } else {
                overtakes &= !waiter.holdsOthersBack() || ticksWithoutProgress >= OVERTAKEN_TICKS;
                continue;
            }
            each.remove();
        }
        count = waiters.size();
    }
}
