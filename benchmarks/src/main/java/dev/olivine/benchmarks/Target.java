package dev.olivine.benchmarks;

import java.util.Arrays;

/**
 * What a row should reach: a bound on Olivine's ratio to the better peer, or on its own figure.
 *
 * @param bound NaN for a row with no target
 */
record Target(boolean moreIsBetter, double bound, boolean onRatio) {
    static final Target MORE = ratioAtLeast(Double.NaN);
    static final Target LESS = ratioAtMost(Double.NaN);

    static Target ratioAtLeast(double bound) {
        return new Target(true, bound, true);
    }

    static Target ratioAtMost(double bound) {
        return new Target(false, bound, true);
    }

    static Target figureAtMost(double bound) {
        return new Target(false, bound, false);
    }

    /** Returns Olivine's median over the better peer's, or NaN if either side has none. */
    double ratio(Samples<Double> figures) {
        double better =
                Arrays.stream(ServerProduct.values())
                        .filter(product -> product != ServerProduct.OLIVINE)
                        .mapToDouble(peer -> Samples.median(figures.of(peer)))
                        .filter(median -> !Double.isNaN(median))
                        .reduce(moreIsBetter ? Math::max : Math::min)
                        .orElse(Double.NaN);
        return Samples.median(figures.of(ServerProduct.OLIVINE)) / better;
    }

    /** Returns the figure that the bound is on. */
    double measured(Samples<Double> figures) {
        return onRatio ? ratio(figures) : Samples.median(figures.of(ServerProduct.OLIVINE));
    }

    boolean isMissedBy(double measured) {
        return moreIsBetter ? measured < bound : measured > bound;
    }

    /** Returns the target as a table shows it, with a mark if the figure misses it. */
    String describe(double measured) {
        if (Double.isNaN(bound)) {
            return "";
        }
        return (onRatio ? "" : "Olivine ")
                + (moreIsBetter ? "≥ " : "≤ ")
                + bound
                + (isMissedBy(measured) ? ", **missed**" : "");
    }
}
