package dev.olivine.benchmarks.load;

/** What one run sent, and how many milliseconds its batches waited for their last reply. */
public record LoadResult(
        long requests, double seconds, double p50, double p99, double p999, double max) {
    static LoadResult of(long requests, long nanos, long[] sortedWaitNanos) {
        return new LoadResult(
                requests,
                nanos / 1e9,
                millis(sortedWaitNanos, 0.5),
                millis(sortedWaitNanos, 0.99),
                millis(sortedWaitNanos, 0.999),
                millis(sortedWaitNanos, 1));
    }

    public double rate() {
        return requests / seconds;
    }

    private static double millis(long[] sorted, double share) {
        int rank = Math.min((int) (share * sorted.length), sorted.length - 1);
        return rank < 0 ? 0 : sorted[rank] / 1e6;
    }
}
