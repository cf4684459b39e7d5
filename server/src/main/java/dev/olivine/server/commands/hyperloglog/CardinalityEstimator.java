package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.MAX_RANK;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

import dev.olivine.storage.Bytes;

/**
 * Estimates cardinality by Otmar Ertl's improved raw estimator, as Valkey and Redis do.
 *
 * <p>It needs only the number of empty registers, and the sum of 2^-rank over the others. The
 * series {@link #sigma} and {@link #tau} correct for registers that are still empty and for those
 * that are saturated.
 *
 * <p>Both numbers fit one long, called a tally, which is quick to add up. It is exact, and so is
 * the sum of doubles that Valkey takes, so the estimates are equal. Only a rank above {@link
 * #MAX_TALLIED_RANK}, which takes billions of elements to appear, needs a histogram.
 */
final class CardinalityEstimator {
    /** 1 / (2 ln 2). */
    private static final double ALPHA = 0.7213475204444817;

    static final int MAX_TALLIED_RANK = 34;

    /** A tally has the sum, in units of 2^-34, below this bit, and the registers in use above. */
    private static final int IN_USE_SHIFT = HyperLogLogHeader.INDEX_BITS + MAX_TALLIED_RANK;

    private CardinalityEstimator() {}

    /** Returns what one register adds to a tally. */
    static long tally(int rank) {
        return rank == 0 ? 0 : 1L << IN_USE_SHIFT | 1L << (MAX_TALLIED_RANK - rank);
    }

    /** Returns the estimate for a checked string. An impossible rank is reported as corruption. */
    static long estimate(Bytes value) {
        long tally =
                HyperLogLogHeader.isDense(value)
                        ? DenseRegisters.tally(value)
                        : SparseRuns.tally(value);
        if (tally < 0) {
            return estimateByHistogram(value);
        }
        double sum = (double) (tally & ((1L << IN_USE_SHIFT) - 1)) / (1L << MAX_TALLIED_RANK);
        return estimate(sum, REGISTERS - (int) (tally >>> IN_USE_SHIFT));
    }

    private static long estimateByHistogram(Bytes dense) {
        int[] counts = new int[MAX_RANK + 1];
        for (int register = 0; register < REGISTERS; register++) {
            int rank = DenseRegisters.rank(dense, register);
            if (rank > MAX_RANK) {
                throw HyperLogLogHeader.damaged();
            }
            counts[rank]++;
        }
        double sum = REGISTERS * tau(1 - counts[MAX_RANK] / (double) REGISTERS);
        for (int rank = MAX_RANK - 1; rank > 0; rank--) {
            sum = (sum + counts[rank]) / 2;
        }
        return estimate(sum, counts[0]);
    }

    private static long estimate(double sum, int empty) {
        double weight = sum + REGISTERS * sigma(empty / (double) REGISTERS);
        return Math.round(ALPHA * REGISTERS * REGISTERS / weight);
    }

    /** Returns x + the sum over k &ge; 1 of x^(2^k) * 2^(k-1). */
    private static double sigma(double x) {
        if (x == 1) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = x;
        double power = x * x;
        for (double factor = 1; sum + power * factor != sum; factor *= 2, power *= power) {
            sum += power * factor;
        }
        return sum;
    }

    /** Returns (1 - x - the sum over k &ge; 1 of (1 - x^(2^-k))^2 * 2^-k) / 3. */
    private static double tau(double x) {
        if (x == 0) {
            return 0;
        }
        double sum = 1 - x;
        double root = x;
        for (int k = 1; ; k++) {
            root = Math.sqrt(root);
            double next = sum - Math.scalb((1 - root) * (1 - root), -k);
            if (next == sum) {
                return sum / 3;
            }
            sum = next;
        }
    }
}
