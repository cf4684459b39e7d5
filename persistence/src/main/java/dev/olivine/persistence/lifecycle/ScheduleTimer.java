package dev.olivine.persistence.lifecycle;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.time.InstantSource;

/** Follows a schedule on a clock. Times that pass before a {@link #reset} count as one. */
final class ScheduleTimer {
    private final InstantSource clock;

    @GuardedBy("this")
    private Schedule schedule = Schedule.NEVER;

    @GuardedBy("this")
    private long setAtMillis;

    @GuardedBy("this")
    private long dueAtMillis = Long.MAX_VALUE;

    ScheduleTimer(InstantSource clock) {
        this.clock = clock;
    }

    /** Follows another schedule from now on. An equal one changes nothing. */
    synchronized void follow(Schedule schedule) {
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

    /** Sets the timer to the schedule's first time after now. */
    synchronized void reset() {
        setAtMillis = clock.millis();
        dueAtMillis = schedule.nextAfter(setAtMillis);
    }
}
