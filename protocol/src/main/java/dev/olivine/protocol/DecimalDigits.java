package dev.olivine.protocol;

/**
 * The digits that a double prints as, meaning {@code value} times ten to the {@code scale}.
 *
 * <p>They are computed with Loitsch's Grisu2, as in Valkey. Its result always parses back to the
 * same double, but is not always the shortest or nearest such decimal, which is what Java prints.
 * Using Java's digits would therefore make some replies differ from Valkey's.
 */
record DecimalDigits(long value, int scale) {
    private static final int FRACTION_BITS = 52;
    private static final long HIDDEN_BIT = 1L << FRACTION_BITS;

    /** The most fraction bits in a scaled number, so that multiplying it by ten cannot overflow. */
    private static final int MAX_POINT = 60;

    /** Returns the digits of a positive, finite double. */
    static DecimalDigits of(double number) {
        long raw = Double.doubleToRawLongBits(number);
        int biased = (int) (raw >>> FRACTION_BITS);
        long mantissa = biased == 0 ? raw : (raw & (HIDDEN_BIT - 1)) | HIDDEN_BIT;
        int shift = Long.numberOfLeadingZeros(mantissa);
        int exponent = Math.max(biased, 1) - Double.MAX_EXPONENT - FRACTION_BITS - shift;
        long middle = mantissa << shift;
        long halfGap = 1L << (shift - 1);

        PowerOfTen power = powerFor(exponent);
        // Every decimal between low and high parses back to this double. Each bound moves inwards
        // by one to cover rounding error. Below a power of two, the gap between doubles is halved.
        long high = power.times(middle + halfGap) - 1;
        long low = power.times(middle - (mantissa == HIDDEN_BIT ? halfGap / 2 : halfGap)) + 1;
        return generateDigits(
                high,
                high - low,
                high - power.times(middle),
                power.point(exponent),
                -power.decimal());
    }

    /** Returns the smallest cached power that leaves at most {@link #MAX_POINT} fraction bits. */
    private static PowerOfTen powerFor(int exponent) {
        // 0.3 approximates log10(2) closely enough that the first guess is never too high.
        PowerOfTen power = PowerOfTen.atMost(-(exponent + 80) * 3 / 10);
        while (power.point(exponent) > MAX_POINT) {
            power = PowerOfTen.atMost(power.decimal() + PowerOfTen.STEP);
        }
        return power;
    }

    /**
     * Generates digits of the unsigned fixed-point number {@code high} until the remainder is
     * within {@code slack}. The number being printed is {@code distance} below {@code high}.
     */
    private static DecimalDigits generateDigits(
            long high, long slack, long distance, int point, int scale) {
        long one = 1L << point;
        long digits = high >>> point;
        long rest = high & (one - 1);
        if (Long.compareUnsigned(rest, slack) <= 0) {
            long unit = one;
            int dropped = 0;
            while (digits >= 10 && Long.compareUnsigned(rest + digits % 10 * unit, slack) <= 0) {
                rest += digits % 10 * unit;
                digits /= 10;
                unit *= 10;
                dropped++;
            }
            return new DecimalDigits(digits - steps(rest, unit, slack, distance), scale + dropped);
        }
        long factor = 1;
        int places = 0;
        do {
            digits = digits * 10 + ((rest * 10) >>> point);
            rest = (rest * 10) & (one - 1);
            factor *= 10;
            places++;
        } while (Long.compareUnsigned(rest, slack * factor) >= 0);
        return new DecimalDigits(
                digits - steps(rest, one, slack * factor, distance * factor), scale - places);
    }

    /** Returns how far to lower the last digit to get nearest to the number, within the slack. */
    private static int steps(long rest, long unit, long slack, long distance) {
        int steps = 0;
        for (long at = rest;
                Long.compareUnsigned(at, distance) < 0
                        && Long.compareUnsigned(slack - at, unit) >= 0
                        && Long.compareUnsigned(distance - at, unit >>> 1) > 0;
                at += unit) {
            steps++;
        }
        return steps;
    }
}
