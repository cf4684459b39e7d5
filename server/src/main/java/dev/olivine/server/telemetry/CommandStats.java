package dev.olivine.server.telemetry;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

import java.util.concurrent.atomic.LongAdder;

/**
 * One command's calls and times, from all clients.
 *
 * <p>Timing a call costs a sixth of what a quick one does. So a command that is called very often
 * turns <em>hot</em> for a while: its calls are still all counted, but only samples are timed, and
 * each sample stands for the untimed calls since the last.
 */
public final class CommandStats {
    /** How many calls in one {@link CoarseClock#SPELL_NANOS} make a command hot. */
    static final int HOT_CALLS = 200;

    private static final long FINEST_NANOS = 16;
    private static final long FIRST_RANGE_NANOS = 100_000;
    private static final int DIGITS = 2;

    /**
     * A tally at one moment.
     *
     * @param times in nanoseconds; null if none was kept
     */
    public record Totals(
            long calls, long nanos, long rejected, long failed, @Nullable Histogram times) {
        public boolean isEmpty() {
            return calls == 0 && rejected == 0 && failed == 0;
        }
    }

    private final LongAdder untimed = new LongAdder();
    private final LongAdder rejected = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private volatile boolean hot;

    // Guarded by this.
    private long timed;
    private long represented;
    private long nanos;
    private long lastSampleNanos;
    private @Nullable Histogram times;
    private long spellStart;
    private int timedInSpell;

    public boolean isHot() {
        return hot;
    }

    public void addUntimed(int calls) {
        untimed.add(calls);
    }

    /** Counts a request that was refused before it ran. */
    public void reject() {
        rejected.increment();
    }

    /** Notes that a call, which is counted apart, ended in an error. */
    public void fail() {
        failed.increment();
    }

    public synchronized long calls() {
        return timed + untimed.sum();
    }

    public synchronized Totals totals() {
        if (!hot) {
            representUntimed(times != null); // Clients may publish calls after a spell has ended.
        }
        return new Totals(
                calls(), nanos, rejected.sum(), failed.sum(), times == null ? null : times.copy());
    }

    public synchronized void reset() {
        untimed.reset();
        rejected.reset();
        failed.reset();
        timed = 0;
        represented = 0;
        nanos = 0;
        times = null;
    }

    /**
     * Counts a timed call.
     *
     * @param typical whether it may stand for untimed calls, which a long one may not: those are
     *     all noticed, and stand for themselves
     * @return whether the command should turn hot
     */
    synchronized boolean add(long duration, long now, boolean typical, boolean keepsTimes) {
        timed++;
        record(duration, 1, keepsTimes);
        if (typical) {
            lastSampleNanos = duration;
            if (hot) {
                representUntimed(keepsTimes);
            }
        }
        if (timedInSpell == 0 || now - spellStart > CoarseClock.SPELL_NANOS) {
            spellStart = now;
            timedInSpell = 0;
        }
        return ++timedInSpell >= HOT_CALLS && !hot;
    }

    void heat() {
        hot = true;
    }

    synchronized void cool(boolean keepsTimes) {
        hot = false;
        timedInSpell = 0;
        representUntimed(keepsTimes);
    }

    private void representUntimed(boolean keepsTimes) {
        long calls = untimed.sum() - represented;
        if (calls > 0) {
            represented += calls;
            record(lastSampleNanos, calls, keepsTimes);
        }
    }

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
