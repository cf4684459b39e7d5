package dev.olivine.server.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A coarse clock that costs one field read. It detects slow calls of hot commands, most of whose
 * calls are not timed (see {@link CommandStats}).
 *
 * <p>A caller notes the current {@link Tick} before it runs a command. If that tick has ended when
 * the command returns, the call may have been slow, and the tick's end gives a lower bound on its
 * duration.
 *
 * <p>The ticking thread starts when a command turns hot and runs for {@link #WINDOW_NANOS}. It then
 * returns every command to being timed and stops, so an idle server uses no CPU here.
 */
public final class CoarseClock {
    /** The {@link #tickNumber} while the clock does not advance. */
    public static final long STOPPED = Long.MIN_VALUE;

    static final long WINDOW_NANOS = 100_000_000;

    /** The interval between two advances of the clock. */
    public static final class Tick {
        private static final long NOT_YET = Long.MIN_VALUE;

        private volatile long endNanos = NOT_YET;

        public boolean isOver() {
            return endNanos != NOT_YET;
        }

        /**
         * Returns a lower bound on the duration of a call that began during this tick. It is
         * measured from the tick's end, so a late tick never makes a call look slow.
         */
        public long leastNanosUntil(long now) {
            return isOver() ? Math.max(now - endNanos, 0) : 0;
        }
    }

    private final Executor thread;
    private final Supplier<TelemetryThresholds> thresholds;
    private volatile Tick latest = new Tick();
    private volatile long tickNumber = STOPPED;
    private volatile boolean closed;

    @GuardedBy("this")
    private final List<CommandStats> hot = new ArrayList<>();

    @GuardedBy("this")
    private boolean ticking;

    @GuardedBy("this")
    private boolean timesEveryCall;

    CoarseClock(Executor thread, Supplier<TelemetryThresholds> thresholds) {
        this.thread = thread;
        this.thresholds = thresholds;
    }

    /**
     * Returns the current tick. Call this before {@link CommandStats#isHot}: that order guarantees
     * that the tick ends some time after any untimed call starts.
     */
    public Tick latest() {
        return latest;
    }

    /** Returns a number that changes with each tick, or {@link #STOPPED}. */
    public long tickNumber() {
        return tickNumber;
    }

    synchronized void markHot(CommandStats stats) {
        if (closed || timesEveryCall || stats.isHot() || thresholds.get().timesEveryCall()) {
            return;
        }
        hot.add(stats);
        stats.markHot();
        if (!ticking) {
            ticking = true;
            thread.execute(this::tickForOneWindow);
        }
    }

    /** Sets whether every call is timed whatever the settings say, so that no command is hot. */
    synchronized void timeEveryCall(boolean on) {
        timesEveryCall = on;
        clearHotCommands();
    }

    synchronized void clearHotCommands() {
        hot.forEach(stats -> stats.clearHot(thresholds.get().keepsTimes()));
        hot.clear();
    }

    synchronized void close() {
        closed = true;
    }

    private void tickForOneWindow() {
        long started = System.nanoTime();
        do {
            tickNumber = System.nanoTime();
            LockSupport.parkNanos(thresholds.get().tickNanos());
            tick();
        } while (!closed && System.nanoTime() - started < WINDOW_NANOS);
        tickNumber = STOPPED;
        synchronized (this) {
            clearHotCommands();
            ticking = false;
        }
        tick();
    }

    private void tick() {
        Tick ending = latest;
        latest = new Tick();
        // The time is read after the swap, so every call that saw the old tick began before it.
        ending.endNanos = System.nanoTime();
    }
}
