package dev.olivine.persistence.lifecycle;

/** Times at which to do something. Two schedules that are equal have the same times. */
public interface Schedule {
    /** A schedule that is never due. */
    Schedule NEVER = _ -> Long.MAX_VALUE;

    /**
     * Returns the first time after the given one, in Unix milliseconds, or {@code Long.MAX_VALUE}.
     */
    long nextAfter(long millis);
}
