package dev.olivine.protocol;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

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

    private static final int FIRST_POWER = -348;
    private static final int POWER_STEP = 8;
    private static final List<Power> POWERS =
            IntStream.range(0, 87).mapToObj(i -> Power.of(FIRST_POWER + i * POWER_STEP)).toList();

    /** Ten to the {@code decimal}, as 64 rounded bits times two to the {@code binary}. */
    private record Power(int decimal, long bits, int binary) {
        static Power of(int decimal) {
            BigInteger ten = BigInteger.TEN.pow(Math.abs(decimal));
            int lift = decimal < 0 ? ten.bitLength() + 2 * Long.SIZE : 0;
            BigInteger exact = decimal < 0 ? BigInteger.ONE.shiftLeft(lift).divide(ten) : ten;
            int excess = exact.bitLength() - Long.SIZE;
            long bits = exact.shiftRight(excess - 1).add(BigInteger.ONE).shiftRight(1).longValue();
            return new Power(decimal, bits, excess - lift);
        }

        /** Returns the rounded upper 64 bits of this power times an unsigned number. */
        long times(long number) {
            return Math.unsignedMultiplyHigh(bits, number) + ((bits * number) >>> 63);
        }

        /**
         * Returns the fraction bits in this power's product with a number of this binary exponent.
         */
        int point(int exponent) {
            return -(exponent + binary + Long.SIZE);
        }
    }

    /** Returns the digits of a positive, finite double. */
    static DecimalDigits of(double number) {
        long raw = Double.doubleToRawLongBits(number);
        int biased = (int) (raw >>> FRACTION_BITS);
        long mantissa = biased == 0 ? raw : (raw & (HIDDEN_BIT - 1)) | HIDDEN_BIT;
        int shift = Long.numberOfLeadingZeros(mantissa);
        int exponent = Math.max(biased, 1) - Double.MAX_EXPONENT - FRACTION_BITS - shift;
        long middle = mantissa << shift;
        long halfGap = 1L << (shift - 1);

        Power power = powerFor(exponent);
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
    private static Power powerFor(int exponent) {
        // 0.3 approximates log10(2) closely enough that the first guess is never too high.
        int index = (-(exponent + 80) * 3 / 10 - FIRST_POWER) / POWER_STEP;
        while (POWERS.get(index).point(exponent) > MAX_POINT) {
            index++;
        }
        return POWERS.get(index);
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
