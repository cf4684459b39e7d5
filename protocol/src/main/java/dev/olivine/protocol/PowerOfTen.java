package dev.olivine.protocol;

import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * Ten to the {@code decimal}, as 64 rounded bits times two to the {@code binary}. Every eighth
 * power in the range of a double is cached, for converting between decimal and binary.
 */
record PowerOfTen(int decimal, long bits, int binary) {
    static final int STEP = 8;

    private static final int FIRST = -348;
    private static final PowerOfTen[] CACHED =
            IntStream.range(0, 87).mapToObj(i -> of(FIRST + i * STEP)).toArray(PowerOfTen[]::new);

    /** Returns the largest cached power whose exponent is no more than this. */
    static PowerOfTen atMost(int decimal) {
        return CACHED[(decimal - FIRST) / STEP];
    }

    /** Returns the rounded upper 64 bits of the product of two unsigned numbers. */
    static long multiply(long a, long b) {
        return Math.unsignedMultiplyHigh(a, b) + ((a * b) >>> 63);
    }

    /** Returns the rounded upper 64 bits of this power times an unsigned number. */
    long times(long number) {
        return multiply(bits, number);
    }

    /** Returns the fraction bits in this power's product with a number of this binary exponent. */
    int point(int exponent) {
        return -(exponent + binary + Long.SIZE);
    }

    private static PowerOfTen of(int decimal) {
        BigInteger ten = BigInteger.TEN.pow(Math.abs(decimal));
        int lift = decimal < 0 ? ten.bitLength() + 2 * Long.SIZE : 0;
        BigInteger exact = decimal < 0 ? BigInteger.ONE.shiftLeft(lift).divide(ten) : ten;
        int excess = exact.bitLength() - Long.SIZE;
        long bits = exact.shiftRight(excess - 1).add(BigInteger.ONE).shiftRight(1).longValue();
        return new PowerOfTen(decimal, bits, excess - lift);
    }
}
