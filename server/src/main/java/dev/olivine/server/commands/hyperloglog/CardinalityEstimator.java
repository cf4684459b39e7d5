package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.MAX_RANK;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

/**
 * Estimates cardinality by Otmar Ertl's improved raw estimator, as Valkey and Redis do.
 *
 * <p>It needs only a histogram of the registers' ranks. The series {@link #sigma} and {@link #tau}
 * correct for registers that are still empty and for those that are saturated.
 */
final class CardinalityEstimator {
    /** 1 / (2 ln 2). */
    private static final double ALPHA = 0.7213475204444817;

    private static final int RANKS = MAX_RANK + 1;

    private CardinalityEstimator() {}

    /** Returns the estimate for unpacked registers, one in each byte. */
    static long estimate(byte[] registers) {
        int[] counts = countRanks(registers);
        double weight = REGISTERS * tau(1 - counts[MAX_RANK] / (double) REGISTERS);
        for (int rank = MAX_RANK - 1; rank > 0; rank--) {
            weight = (weight + counts[rank]) / 2;
        }
        weight += REGISTERS * sigma(counts[0] / (double) REGISTERS);
        return Math.round(ALPHA * REGISTERS * REGISTERS / weight);
    }

    /**
     * Returns the histogram of ranks. Adjacent registers are often equal, and increments of one
     * counter cannot overlap in the CPU, so four histograms are filled and then summed.
     */
    private static int[] countRanks(byte[] registers) {
        int[] counts = new int[4 * RANKS];
        for (int i = 0; i < REGISTERS; i += 4) {
            counts[registers[i]]++;
            counts[RANKS + registers[i + 1]]++;
            counts[2 * RANKS + registers[i + 2]]++;
            counts[3 * RANKS + registers[i + 3]]++;
        }
        for (int i = RANKS; i < counts.length; i++) {
            counts[i % RANKS] += counts[i];
        }
        return counts;
    }

    /** Returns x + the sum over k &ge; 1 of x^(2^k) * 2^(k-1). */
    private static double sigma(double x) {
        if (x == 1) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = x;
        double power = x * x;
        for (int k = 1; sum + Math.scalb(power, k - 1) != sum; k++, power *= power) {
            sum += Math.scalb(power, k - 1);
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
