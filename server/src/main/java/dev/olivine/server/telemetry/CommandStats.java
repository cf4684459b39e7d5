package dev.olivine.server.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

import java.util.concurrent.atomic.LongAdder;

/**
 * One command's call counts and times, from all clients.
 *
 * <p>Reading the clock adds about a sixth to the cost of a quick command. So a command that is
 * called very often is marked <em>hot</em> for a while: all its calls are still counted, but only
 * samples are timed. The untimed calls since the previous sample are recorded with that sample's
 * duration. {@link CoarseClock} catches the slow calls among the untimed ones.
 */
public final class CommandStats {
    /** How many calls within {@link CoarseClock#WINDOW_NANOS} make a command hot. */
    static final int HOT_CALLS = 200;

    private static final long FINEST_NANOS = 16;
    private static final long FIRST_RANGE_NANOS = 100_000;
    private static final int DIGITS = 2;

    /**
     * A copy of the statistics at one moment.
     *
     * @param times a histogram in nanoseconds, or null if none was kept
     */
    public record CallTotals(
            long calls, long nanos, long rejected, long failed, @Nullable Histogram times) {}

    private final LongAdder untimed = new LongAdder();
    private final LongAdder rejected = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private volatile boolean hot;

    /** It is written only under the monitor. */
    private volatile long timed;

    @GuardedBy("this")
    private long estimatedCalls;

    @GuardedBy("this")
    private long nanos;

    @GuardedBy("this")
    private long lastSampleNanos;

    @GuardedBy("this")
    private @Nullable Histogram times;

    @GuardedBy("this")
    private long windowStartNanos;

    @GuardedBy("this")
    private int timedInWindow;

    public boolean isHot() {
        return hot;
    }

    void addUntimed(int calls) {
        untimed.add(calls);
    }

    /** Counts a request that was refused before it ran. */
    public void reject() {
        rejected.increment();
    }

    /** Counts an error reply. The call itself is counted separately. */
    public void fail() {
        failed.increment();
    }

    /** Returns whether there is nothing to report. */
    public boolean isUnused() {
        return calls() == 0 && rejected.sum() == 0 && failed.sum() == 0;
    }

    public long calls() {
        return timed + untimed.sum();
    }

    public synchronized CallTotals totals() {
        if (!hot) {
            estimateUntimed(times != null); // Clients may publish calls late.
        }
        return new CallTotals(
                calls(), nanos, rejected.sum(), failed.sum(), times == null ? null : times.copy());
    }

    public synchronized void reset() {
        untimed.reset();
        rejected.reset();
        failed.reset();
        timed = 0;
        estimatedCalls = 0;
        nanos = 0;
        times = null;
    }

    /**
     * Counts a timed call.
     *
     * @param typical whether its duration may be used as the estimate for untimed calls. A long
     *     call may not, because every long call is detected and recorded by itself.
     * @return whether the command should be marked hot
     */
    synchronized boolean add(long duration, long now, boolean typical, boolean keepsTimes) {
        timed++;
        record(duration, 1, keepsTimes);
        if (typical) {
            lastSampleNanos = duration;
            if (hot) {
                estimateUntimed(keepsTimes);
            }
        }
        if (timedInWindow == 0 || now - windowStartNanos > CoarseClock.WINDOW_NANOS) {
            windowStartNanos = now;
            timedInWindow = 0;
        }
        return ++timedInWindow >= HOT_CALLS && !hot;
    }

    void markHot() {
        hot = true;
    }

    synchronized void clearHot(boolean keepsTimes) {
        hot = false;
        timedInWindow = 0;
        estimateUntimed(keepsTimes);
    }

    @GuardedBy("this")
    private void estimateUntimed(boolean keepsTimes) {
        long calls = untimed.sum() - estimatedCalls;
        if (calls > 0) {
            estimatedCalls += calls;
            record(lastSampleNanos, calls, keepsTimes);
        }
    }

    @GuardedBy("this")
    private void record(long duration, long calls, boolean keepsTimes) {
        nanos += duration * calls;
        if (keepsTimes) {
            if (times == null) {
                times = new Histogram(FINEST_NANOS, FIRST_RANGE_NANOS, DIGITS);
                times.setAutoResize(true);
            }
            times.recordValueWithCount(duration, calls);
        }
    }
}
