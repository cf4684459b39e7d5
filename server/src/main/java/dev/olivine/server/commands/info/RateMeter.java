package dev.olivine.server.commands.info;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;

/** How fast a count has grown over its latest samples. */
final class RateMeter {
    private static final int SAMPLES = 16;

    private record RateSample(long nanos, long count) {}

    private final LongSupplier count;

    @GuardedBy("this")
    private final Deque<RateSample> samples = new ArrayDeque<>();

    RateMeter(LongSupplier count) {
        this.count = count;
    }

    synchronized void sample(long nanos) {
        if (samples.size() == SAMPLES) {
            samples.removeFirst();
        }
        samples.addLast(new RateSample(nanos, count.getAsLong()));
    }

    synchronized void reset() {
        samples.clear();
    }

    synchronized double perSecond() {
        if (samples.size() < 2) {
            return 0;
        }
        RateSample first = samples.getFirst();
        RateSample last = samples.getLast();
        return 1e9 * (last.count() - first.count()) / (last.nanos() - first.nanos());
    }
}
