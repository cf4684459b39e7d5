package dev.olivine.server.telemetry;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A coarse clock that costs a field read, by which a slow call of a hot command is noticed.
 *
 * <p>A thread beats for one spell from when a command turns hot, and then cools them all. So an
 * idle server has no such thread awake.
 */
public final class CoarseClock {
    static final long SPELL_NANOS = 100_000_000;

    /** A stretch of time. */
    public static final class Beat {
        private static final long NOT_YET = Long.MIN_VALUE;

        private volatile long endNanos = NOT_YET;

        public boolean isOver() {
            return endNanos != NOT_YET;
        }

        /** The least that a call has taken which began during this beat. A late beat adds none. */
        public long leastNanosUntil(long now) {
            return isOver() ? Math.max(now - endNanos, 0) : 0;
        }
    }

    private final Executor thread;
    private final Supplier<TelemetryThresholds> rules;
    private volatile Beat latest = new Beat();
    private volatile boolean closed;

    // Guarded by this.
    private final List<CommandStats> hot = new ArrayList<>();
    private boolean beating;

    CoarseClock(Executor thread, Supplier<TelemetryThresholds> rules) {
        this.thread = thread;
        this.rules = rules;
    }

    /**
     * Read it before {@link CommandStats#isHot}: then a beat is sure to follow any untimed start.
     */
    public Beat latest() {
        return latest;
    }

    synchronized void heat(CommandStats stats) {
        if (closed || stats.isHot() || rules.get().timesEveryCall()) {
            return;
        }
        hot.add(stats);
        stats.heat();
        if (!beating) {
            beating = true;
            thread.execute(this::beatForASpell);
        }
    }

    synchronized void coolAll() {
        hot.forEach(stats -> stats.cool(rules.get().keepsTimes()));
        hot.clear();
    }

    synchronized void close() {
        closed = true;
    }

    private void beatForASpell() {
        long started = System.nanoTime();
        do {
            LockSupport.parkNanos(rules.get().beatNanos());
            beat();
        } while (!closed && System.nanoTime() - started < SPELL_NANOS);
        synchronized (this) {
            coolAll();
            beating = false;
        }
        beat();
    }

    private void beat() {
        Beat ending = latest;
        latest = new Beat();
        // Read only now, so that whoever saw the old beat began before this time.
        ending.endNanos = System.nanoTime();
    }
}
