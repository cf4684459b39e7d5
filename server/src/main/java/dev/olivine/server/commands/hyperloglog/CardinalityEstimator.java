package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.MAX_RANK;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

/**
 * Otmar Ertl's improved raw estimator, which the peers use too. It needs only how many registers
 * hold each rank; two series correct for those that are still empty and those that are full.
 */
final class CardinalityEstimator {
    /** 1 / (2 ln 2). */
    private static final double ALPHA = 0.7213475204444817;

    private static final int RANKS = MAX_RANK + 1;

    private CardinalityEstimator() {}

    /** Takes one register to a byte. */
    static long estimate(byte[] registers) {
        int[] counts = countRanks(registers);
        double weight = REGISTERS * tau(1 - counts[MAX_RANK] / (double) REGISTERS);
        for (int rank = MAX_RANK - 1; rank > 0; rank--) {
            weight = (weight + counts[rank]) / 2;
        }
        weight += REGISTERS * sigma(counts[0] / (double) REGISTERS);
        return Math.round(ALPHA * REGISTERS * REGISTERS / weight);
    }

    /** Neighbors are often equal, so they are counted apart: an increment waits for the last. */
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

    /** x plus the sum over k from 1 of x^(2^k) 2^(k-1). */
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

    /** A third of: 1 - x, less the sum over k from 1 of (1 - x^(2^-k))^2 2^-k. */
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
