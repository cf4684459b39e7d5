package dev.olivine.server.session;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/** The highest of the latest samples of some figure. */
public final class RecentPeak {
    /** At ten samples a second these span eight seconds, as in Redis. */
    private static final int SAMPLES = 80;

    @GuardedBy("this")
    private final long[] samples = new long[SAMPLES];

    @GuardedBy("this")
    private int next;

    RecentPeak() {}

    public synchronized void add(long sample) {
        samples[next] = sample;
        next = (next + 1) % SAMPLES;
    }

    public synchronized long get() {
        long peak = 0;
        for (long sample : samples) {
            peak = Math.max(peak, sample);
        }
        return peak;
    }
}
