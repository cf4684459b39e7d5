package dev.olivine;

import org.jspecify.annotations.Nullable;

import java.time.Duration;

/** Converts between durations and the milliseconds that commands take and give. */
final class Durations {
    /**
     * The longest duration accepted, over a hundred million years. The current time can be added to
     * it without overflow.
     */
    private static final Duration LONGEST = Duration.ofMillis(Long.MAX_VALUE / 2);

    private Durations() {}

    /**
     * Converts to milliseconds, rounding up so that a short duration does not become 0. A negative
     * one gives 0.
     */
    static long millis(Duration time) {
        if (time.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    time + " is too long. For a key that never expires, give no TTL");
        }
        return time.isNegative() ? 0 : time.plusNanos(999_999).toMillis();
    }

    static long positiveMillis(Duration ttl) {
        if (!ttl.isPositive()) {
            throw new IllegalArgumentException("A TTL must be positive, but is " + ttl);
        }
        return millis(ttl);
    }

    /** Reads the reply to PTTL. */
    static @Nullable Duration ttl(long reply) {
        return reply >= 0 ? Duration.ofMillis(reply) : reply == -1 ? Store.NO_TTL : null;
    }
}
