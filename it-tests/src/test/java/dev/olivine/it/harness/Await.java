package dev.olivine.it.harness;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for conditions, so that a slow machine makes a test slow and not wrong. */
public final class Await {
    /** How long anything may take before it counts as never. */
    static final Duration PATIENCE = Duration.ofSeconds(40);

    private static final Duration POLL = Duration.ofMillis(10);

    private Await() {}

    public static void until(String description, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("Gave up waiting until " + description);
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /**
     * Lets the wall clock, which the server shares, move past a span that starts now. It is for
     * reaching a deadline or pacing a load, and cannot show that something does not happen.
     */
    public static void passingOf(long millis) {
        long deadline = System.currentTimeMillis() + millis;
        until(millis + " ms have passed", () -> System.currentTimeMillis() > deadline);
    }
}
