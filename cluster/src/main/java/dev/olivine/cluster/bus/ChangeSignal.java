package dev.olivine.cluster.bus;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/**
 * Wakes the threads that wait for a change. A waiter takes the {@link #next} latch, checks its
 * condition, and then waits, so it misses no change.
 */
public final class ChangeSignal {
    private final AtomicReference<CountDownLatch> next =
            new AtomicReference<>(new CountDownLatch(1));

    /** Signals a change. It never blocks, so any thread may call it with any lock held. */
    public void raise() {
        next.getAndSet(new CountDownLatch(1)).countDown();
    }

    public CountDownLatch next() {
        return Objects.requireNonNull(next.get());
    }

    /** Waits for a change, for no longer than a limit. */
    public static void await(CountDownLatch change, Duration limit) {
        try {
            var _ = change.await(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException("no thread of a server is interrupted", e);
        }
    }

    /** Waits until a condition holds, for no longer than a limit. Returns whether it does. */
    public boolean awaitUntil(BooleanSupplier condition, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        for (CountDownLatch change = next(); !condition.getAsBoolean(); change = next()) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            await(change, Duration.ofNanos(left));
        }
        return true;
    }
}
