package dev.olivine.storage;

import java.util.random.RandomGenerator;

/**
 * Interprets the 32 bits in which each entry records its use. They hold the time of the last use,
 * in eighths of a second. If frequency is tracked, they instead hold that time in minutes, above a
 * logarithmic count of 8 bits that decays. After a change of policy, an entry's bits are wrong
 * until it is next used.
 *
 * @param logFactor how much less likely each step of the count is than the one before
 * @param decayMinutes how long the count takes to fall by one, or 0 for never
 */
public record AccessTracking(TrackedAccess tracked, int logFactor, int decayMinutes) {
    /** What an entry's bits stand for. */
    public enum TrackedAccess {
        LAST_USE,
        /** A read is no use, and neither is a write that changes nothing. */
        LAST_CHANGE,
        FREQUENCY
    }

    public static final AccessTracking RECENCY = new AccessTracking(TrackedAccess.LAST_USE, 0, 0);

    private static final int TICK_MILLIS = 125;
    private static final int MINUTE_MILLIS = 60_000;
    private static final int MINUTES_MASK = 0xFF_FFFF;
    private static final int MAX_COUNT = 0xFF;

    /** This is half of the span that ticks can tell apart, so the key can idle four more years. */
    private static final long MAX_IDLE_SECONDS = (1L << 30) * TICK_MILLIS / 1000;

    /**
     * A new key starts above zero, so that it is not evicted before it has had a chance to be read.
     */
    private static final int FIRST_COUNT = 5;

    public static int idle(long seconds, long now) {
        return ticks(now - Math.min(seconds, MAX_IDLE_SECONDS) * 1000);
    }

    public static int counted(int count, long now) {
        return minutes(now) << 8 | count;
    }

    public boolean tracksFrequency() {
        return tracked == TrackedAccess.FREQUENCY;
    }

    public boolean tracksChanges() {
        return tracked == TrackedAccess.LAST_CHANGE;
    }

    public int initial(long now) {
        return tracksFrequency() ? counted(FIRST_COUNT, now) : ticks(now);
    }

    public int afterUse(int stamp, long now, RandomGenerator random) {
        if (tracked == TrackedAccess.LAST_USE) {
            return ticks(now);
        }
        return tracksFrequency() ? countedAfterUse(stamp, now, random) : stamp;
    }

    private int countedAfterUse(int stamp, long now, RandomGenerator random) {
        int count = frequency(stamp, now);
        long odds = Math.max(count - FIRST_COUNT, 0L) * logFactor + 1;
        return minutes(now) << 8
                | (count < MAX_COUNT && random.nextLong(odds) == 0 ? count + 1 : count);
    }

    public long usedAtMillis(int stamp, long now) {
        return (now / TICK_MILLIS - Math.max(ticks(now) - stamp, 0)) * TICK_MILLIS;
    }

    public int frequency(int stamp, long now) {
        int idleMinutes = (minutes(now) - (stamp >>> 8)) & MINUTES_MASK;
        return Math.max(
                (stamp & MAX_COUNT) - (decayMinutes == 0 ? 0 : idleMinutes / decayMinutes), 0);
    }

    private static int ticks(long now) {
        return (int) (now / TICK_MILLIS);
    }

    private static int minutes(long now) {
        return (int) (now / MINUTE_MILLIS) & MINUTES_MASK;
    }
}
