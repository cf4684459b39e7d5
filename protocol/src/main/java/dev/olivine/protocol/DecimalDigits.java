package dev.olivine.protocol;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The decimal that a double prints as: {@code value} times ten to the {@code scale}.
 *
 * <p>It is found by Loitsch's Grisu2, as in Valkey. That always reads back as the same double, but
 * now and then is not the shortest or nearest decimal that does, which Java would print. So Java's
 * digits would make replies differ from Valkey's.
 */
record DecimalDigits(long value, int scale) {
    private static final int FRACTION_BITS = 52;
    private static final long HIDDEN_BIT = 1L << FRACTION_BITS;

    /** Scaled numbers have at most this many bits after the point, so that ten times one fits. */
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

        /** The rounded upper half of the product with an unsigned number. */
        long times(long number) {
            return Math.unsignedMultiplyHigh(bits, number) + ((bits * number) >>> 63);
        }

        /** The bits after the point in the product with a number of this binary exponent. */
        int point(int exponent) {
            return -(exponent + binary + Long.SIZE);
        }
    }

    /** The digits of a finite double above zero. */
    static DecimalDigits of(double number) {
        long raw = Double.doubleToRawLongBits(number);
        int biased = (int) (raw >>> FRACTION_BITS);
        long mantissa = biased == 0 ? raw : (raw & (HIDDEN_BIT - 1)) | HIDDEN_BIT;
        int shift = Long.numberOfLeadingZeros(mantissa);
        int exponent = Math.max(biased, 1) - Double.MAX_EXPONENT - FRACTION_BITS - shift;
        long middle = mantissa << shift;
        long halfGap = 1L << (shift - 1);

        Power power = powerFor(exponent);
        // Whatever lies between the two reads back as the number. Each is moved inwards by the
        // error of its product, and below a power of two the doubles are twice as dense.
        long high = power.times(middle + halfGap) - 1;
        long low = power.times(middle - (mantissa == HIDDEN_BIT ? halfGap / 2 : halfGap)) + 1;
        return cut(
                high,
                high - low,
                high - power.times(middle),
                power.point(exponent),
                -power.decimal());
    }

    /** The least power that leaves no more than MAX_POINT bits after the point. */
    private static Power powerFor(int exponent) {
        // 0.3 is near enough to the logarithm of two for a start that is never too high.
        int index = (-(exponent + 80) * 3 / 10 - FIRST_POWER) / POWER_STEP;
        while (POWERS.get(index).point(exponent) > MAX_POINT) {
            index++;
        }
        return POWERS.get(index);
    }

    /**
     * Takes digits of the unsigned fixed-point number {@code high} until what is left of it is
     * within {@code slack}. The number to print lies {@code distance} below it.
     */
    private static DecimalDigits cut(long high, long slack, long distance, int point, int scale) {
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

    /** By how many units the last digit can go down to come nearer, and stay within the slack. */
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
