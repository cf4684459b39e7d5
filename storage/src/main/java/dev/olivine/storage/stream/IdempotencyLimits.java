package dev.olivine.storage.stream;

/**
 * How much a stream remembers of its producers' messages.
 *
 * @param durationSeconds for how long, counted from the time in the entry's ID
 * @param maxSize how many messages of each producer
 */
public record IdempotencyLimits(int durationSeconds, int maxSize) {
    public static final int MAX_DURATION_SECONDS = 86_400;
    public static final int MAX_SIZE = 10_000;
    public static final IdempotencyLimits DEFAULT = new IdempotencyLimits(100, 100);
}
