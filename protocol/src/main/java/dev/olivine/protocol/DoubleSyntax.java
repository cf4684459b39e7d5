package dev.olivine.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Parses a decimal to the nearest double, in linear time and bounded memory. */
final class DoubleSyntax {
    /** The bits that a double's mantissa lacks of a long's. */
    private static final int SPARE_BITS = Long.SIZE - Double.PRECISION;

    /**
     * How far off {@link #approximate}'s 64 bits can be: 19 units for the digits that did not fit a
     * long, and 5 for rounding its products.
     */
    private static final int MAX_ERROR = 24;

    /** A long times ten to at most this power, or divided by that, is a normal double. */
    private static final int MAX_NORMAL_SCALE = 280;

    /** The powers of ten that a double holds exactly. */
    private static final double[] EXACT_POWERS = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22
    };

    /** No midpoint between two doubles has more digits, so any later digits only break a tie. */
    private static final int DECISIVE_DIGITS = 768;

    /** Exponents are clamped to this, since no mantissa in an array could offset a larger one. */
    private static final long MAX_EXPONENT = 1L << 32;

    private DoubleSyntax() {}

    /**
     * Parses {@code text[start, end)}.
     *
     * @param inRangeOnly whether to reject a number that overflows to infinity or underflows to
     *     zero
     */
    static double read(byte[] text, int start, int end, boolean inRangeOnly) {
        int from = afterSign(text, start, end);
        double magnitude =
                from < end && (text[from] | 0x20) == 'i'
                        ? infinity(text, from, end)
                        : decimal(text, from, end, inRangeOnly);
        return text[start] == '-' ? -magnitude : magnitude;
    }

    private static double decimal(byte[] text, int start, int end, boolean inRangeOnly) {
        long digits = 0;
        int significant = 0;
        int point = -1;
        int at = start;
        for (; at < end; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                if ((significant > 0 || digit > 0) && ++significant <= Integers.MAX_DIGITS) {
                    digits = digits * 10 + digit;
                }
            } else if (text[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
        }
        if (at - start == (point < 0 ? 0 : 1)) {
            throw new NumberFormatException();
        }
        long scale = (at < end ? exponent(text, at, end) : 0) - (point < 0 ? 0 : at - point - 1);
        if (significant == 0) {
            return 0;
        }
        if (digits >>> Double.PRECISION == 0 && Math.abs(scale) < EXACT_POWERS.length) {
            // Both operands are exact, so a single operation gives the correctly rounded result.
            double power = EXACT_POWERS[(int) Math.abs(scale)];
            return scale < 0 ? (double) digits / power : (double) digits * power;
        }
        double value = approximate(digits, scale + Math.max(significant - Integers.MAX_DIGITS, 0));
        if (Double.isNaN(value)) {
            value = nearest(text, start, at, scale + significant);
        }
        if (inRangeOnly && (value == 0 || Double.isInfinite(value))) {
            throw new NumberFormatException();
        }
        return value;
    }

    /**
     * Multiplies unsigned digits by ten to the {@code scale} with 64 bits of precision. That nearly
     * always settles the nearest double. Returns NaN if the product is too near a tie for that.
     */
    private static double approximate(long digits, long scale) {
        if (Math.abs(scale) > MAX_NORMAL_SCALE) {
            return Double.NaN;
        }
        PowerOfTen power = PowerOfTen.atMost((int) scale);
        long factor = Integers.powerOfTen((int) scale - power.decimal());
        int digitsShift = Long.numberOfLeadingZeros(digits);
        int factorShift = Long.numberOfLeadingZeros(factor);
        long partial = PowerOfTen.multiply(digits << digitsShift, factor << factorShift);
        int partialShift = Long.numberOfLeadingZeros(partial);
        long product = power.times(partial << partialShift);
        int productShift = Long.numberOfLeadingZeros(product);
        long bits = product << productShift;

        long aboveTie = (bits & ((1 << SPARE_BITS) - 1)) - (1 << (SPARE_BITS - 1));
        if (Math.abs(aboveTie) <= MAX_ERROR) {
            return Double.NaN;
        }
        long mantissa = (bits >>> SPARE_BITS) + (aboveTie > 0 ? 1 : 0);
        int shifts = digitsShift + factorShift + partialShift + productShift;
        return Math.scalb((double) mantissa, power.binary() + 2 * Long.SIZE + SPARE_BITS - shifts);
    }

    /** Returns the double nearest to 0.DIGITS times ten to the {@code exponent}. */
    private static double nearest(byte[] text, int start, int end, long exponent) {
        StringBuilder digits = new StringBuilder();
        for (int at = start; at < end && digits.length() <= DECISIVE_DIGITS; at++) {
            boolean zeroCounts = !digits.isEmpty() && digits.length() < DECISIVE_DIGITS;
            if (text[at] > '0' || (text[at] == '0' && zeroCounts)) {
                digits.append((char) text[at]);
            }
        }
        return Double.parseDouble("0." + digits + "e" + Math.clamp(exponent, -999, 999));
    }

    private static long exponent(byte[] text, int start, int end) {
        int from = afterSign(text, start + 1, end);
        if ((text[start] | 0x20) != 'e' || from == end) {
            throw new NumberFormatException();
        }
        long exponent = 0;
        for (int at = from; at < end; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                throw new NumberFormatException();
            }
            exponent = Math.min(exponent * 10 + digit, MAX_EXPONENT);
        }
        return text[start + 1] == '-' ? -exponent : exponent;
    }

    private static double infinity(byte[] text, int start, int end) {
        int length = end - start;
        if ((length == 3 || length == 8)
                && new String(text, start, length, ISO_8859_1)
                        .regionMatches(true, 0, "infinity", 0, length)) {
            return Double.POSITIVE_INFINITY;
        }
        throw new NumberFormatException();
    }

    private static int afterSign(byte[] text, int at, int end) {
        return at < end && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
    }
}
