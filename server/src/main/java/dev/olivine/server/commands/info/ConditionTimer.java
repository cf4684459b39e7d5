package dev.olivine.server.commands.info;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.concurrent.TimeUnit;

/** How long a condition has held, in all and without a break, going by samples of it. */
final class ConditionTimer {
    @GuardedBy("this")
    private long totalNanos;

    @GuardedBy("this")
    private long currentNanos;

    /** Takes a sample, which stands for the time since the one before. */
    synchronized void sample(boolean holds, long elapsedNanos) {
        totalNanos += holds ? elapsedNanos : 0;
        currentNanos = holds ? currentNanos + elapsedNanos : 0;
    }

    synchronized void reset() {
        totalNanos = 0;
        currentNanos = 0;
    }

    synchronized boolean isOn() {
        return currentNanos > 0;
    }

    synchronized long totalMillis() {
        return TimeUnit.NANOSECONDS.toMillis(totalNanos);
    }

    synchronized long currentMillis() {
        return TimeUnit.NANOSECONDS.toMillis(currentNanos);
    }
}
