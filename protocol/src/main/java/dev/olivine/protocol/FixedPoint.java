package dev.olivine.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A decimal with up to 17 places, the most that Redis prints, held exactly in two longs.
 *
 * @param whole the part before the point
 * @param fraction the part after it, in units of 10^-17. The two parts never differ in sign.
 */
public record FixedPoint(long whole, long fraction) {
    public static final int PLACES = 17;

    /** The fraction that would stand for one. */
    public static final long ONE = 100_000_000_000_000_000L;

    /** The room that {@link #write} needs. */
    public static final int MAX_LENGTH = Integers.MAX_LENGTH + 1 + PLACES;

    /** The sum of two numbers with this many digits before the point cannot overflow. */
    private static final int MAX_WHOLE_DIGITS = 18;

    /** Reads digits with an optional minus sign and point. Returns null for anything else. */
    static @Nullable FixedPoint parse(byte[] text, int offset, int length) {
        int end = offset + length;
        boolean negative = length > 0 && text[offset] == '-';
        int first = negative ? offset + 1 : offset;
        int at = first;
        long whole = 0;
        for (; at < end && isDigit(text[at]); at++) {
            whole = 10 * whole + (text[at] - '0');
        }
        int wholeDigits = at - first;
        int places = 0;
        long fraction = 0;
        if (at < end && text[at] == '.') {
            for (at++; at < end && isDigit(text[at]); at++, places++) {
                fraction = 10 * fraction + (text[at] - '0');
            }
        }
        if (at < end || wholeDigits == 0 || wholeDigits > MAX_WHOLE_DIGITS || places > PLACES) {
            return null;
        }
        long sign = negative ? -1 : 1;
        return new FixedPoint(sign * whole, sign * fraction * Integers.powerOfTen(PLACES - places));
    }

    FixedPoint plus(FixedPoint other) {
        long fractions = fraction + other.fraction;
        long wholes = whole + other.whole + fractions / ONE;
        long rest = fractions % ONE;
        int borrowed = Long.signum(wholes) == -Long.signum(rest) ? Long.signum(wholes) : 0;
        return new FixedPoint(wholes - borrowed, rest + borrowed * ONE);
    }

    /** Writes the number without trailing zeros, and returns the offset after it. */
    public int write(byte[] target, int offset) {
        int at = offset;
        if (whole == 0 && fraction < 0) {
            target[at++] = '-';
        }
        int point = Integers.write(whole, target, at);
        if (fraction == 0) {
            return point;
        }
        target[point] = '.';
        int end = point + 1 + PLACES;
        Integers.writePadded(Math.abs(fraction), target, point + 1, end);
        while (target[end - 1] == '0') {
            end--;
        }
        return end;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
