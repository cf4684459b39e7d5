package dev.olivine.cluster.bus;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Wakes all who wait for something to change. Take the {@link #next} change, look, then wait. */
public final class ChangeSignal {
    private final AtomicReference<CountDownLatch> next =
            new AtomicReference<>(new CountDownLatch(1));

    /** Never waits, so any thread may call it, with any lock. */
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
