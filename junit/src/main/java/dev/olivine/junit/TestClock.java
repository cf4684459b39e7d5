package dev.olivine.junit;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The server's clock. It is set to the real time before each test, and then stands still unless
 * {@link OlivineTest#ticking} is set. It is a thread-safe {@link Clock} in UTC, so the code under
 * test can share it.
 */
public final class TestClock extends Clock {
    /** The clock's time, and the value of {@code System.nanoTime} at that time. */
    private record ClockReading(Instant time, long nanos) {
        static ClockReading now() {
            return new ClockReading(
                    Clock.systemUTC().instant().truncatedTo(ChronoUnit.MILLIS), System.nanoTime());
        }
    }

    private final AtomicReference<ClockReading> reading;
    private final boolean ticking;
    private final ZoneId zone;

    TestClock(boolean ticking) {
        this(new AtomicReference<>(ClockReading.now()), ticking, ZoneOffset.UTC);
    }

    private TestClock(AtomicReference<ClockReading> reading, boolean ticking, ZoneId zone) {
        this.reading = reading;
        this.ticking = ticking;
        this.zone = zone;
    }

    /**
     * Moves the time forward, at once for every client.
     *
     * @throws IllegalArgumentException if the time is negative
     */
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The clock only goes forward, not by " + time);
        }
        reading.updateAndGet(last -> new ClockReading(last.time().plus(time), last.nanos()));
    }

    @Override
    public Instant instant() {
        ClockReading last = reading.get();
        return ticking ? last.time().plusNanos(System.nanoTime() - last.nanos()) : last.time();
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    /** Returns a view in another zone, which moves with this clock. */
    @Override
    public TestClock withZone(ZoneId zone) {
        return new TestClock(reading, ticking, zone);
    }

    void reset() {
        reading.set(ClockReading.now());
    }
}
