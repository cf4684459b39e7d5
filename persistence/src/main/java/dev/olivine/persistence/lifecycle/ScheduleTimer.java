package dev.olivine.persistence.lifecycle;

import java.time.InstantSource;

/** Follows a schedule on a clock. Times that pass before a {@link #reset} count as one. */
public final class ScheduleTimer {
    private final InstantSource clock;
    private Schedule schedule = Schedule.NEVER;
    private long setAtMillis;
    private long dueAtMillis = Long.MAX_VALUE;

    public ScheduleTimer(InstantSource clock) {
        this.clock = clock;
    }

    /** Follows another schedule from now on. An equal one changes nothing. */
    public synchronized void follow(Schedule schedule) {
        if (!schedule.equals(this.schedule)) {
            this.schedule = schedule;
            reset();
        }
    }

    synchronized boolean isDue() {
        long now = clock.millis();
        if (now < setAtMillis) {
            reset(); // The clock was set back, so an earlier time may come first.
        }
        return now >= dueAtMillis;
    }

    /** Waits for the first time after now. */
    synchronized void reset() {
        setAtMillis = clock.millis();
        dueAtMillis = schedule.nextAfter(setAtMillis);
    }
}
