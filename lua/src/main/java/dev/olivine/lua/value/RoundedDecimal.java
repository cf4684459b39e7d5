package dev.olivine.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * A finite number in decimal, rounded as C rounds: from its exact value, with ties to even.
 *
 * <p>Rounding is scaling by a power of ten, and taking the nearest whole number. The powers up to
 * 10^22 are exact doubles, so the scaled number is off by less than its last bit. That matters only
 * if it looks like a tie or has no bits for a fraction, and then a fused multiply-add gives the
 * error exactly. All other numbers go through {@link BigDecimal}.
 */
final class RoundedDecimal {
    /** The powers of ten that a double holds exactly. */
    static final double[] POWERS = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22
    };

    private static final int MAX_LONG_DIGITS = 18;
    private static final double LOG10_OF_2 = 0.3010299956639812;
    private static final long OUT_OF_RANGE = -1;

    private final boolean negative;
    private final byte[] digits;

    /** The power of ten of the first digit. */
    private final int exponent;

    private RoundedDecimal(double number, byte[] digits, int decimals) {
        this.negative = Double.doubleToRawLongBits(number) < 0;
        this.digits = digits;
        this.exponent = digits.length - 1 - decimals;
    }

    /** Rounds to so many significant digits. */
    static RoundedDecimal toDigits(double number, int count) {
        double size = Math.abs(number);
        if (size == 0) {
            return new RoundedDecimal(number, digitsOf(0), 0);
        } else if (count <= MAX_LONG_DIGITS) {
            // The binary exponent gives the decimal one, or one less.
            int decimals = count - 1 - (int) Math.floor(Math.getExponent(size) * LOG10_OF_2);
            long scaled = scale(size, decimals);
            if (scaled >= (long) POWERS[count]) {
                scaled = scale(size, --decimals);
            }
            if (scaled != OUT_OF_RANGE) {
                return new RoundedDecimal(number, digitsOf(scaled), decimals);
            }
        }
        return of(
                number, new BigDecimal(size).round(new MathContext(count, RoundingMode.HALF_EVEN)));
    }

    /** Rounds to so many digits after the point. */
    static RoundedDecimal toDecimals(double number, int decimals) {
        double size = Math.abs(number);
        long scaled = scale(size, decimals);
        return scaled != OUT_OF_RANGE
                ? new RoundedDecimal(number, digitsOf(scaled), decimals)
                : of(number, new BigDecimal(size).setScale(decimals, RoundingMode.HALF_EVEN));
    }

    /** Returns whether a whole number has at most so many digits, and at most 18. */
    static boolean fits(long whole, int count) {
        long limit = (long) POWERS[Math.min(count, MAX_LONG_DIGITS)];
        return whole < limit && whole > -limit;
    }

    /** Returns a whole number's digits, after a minus if it is negative. */
    static byte[] digitsOf(long whole) {
        // Only the negative side has room for every long.
        long rest = whole < 0 ? whole : -whole;
        int count = 1;
        for (long limit = -10; count <= MAX_LONG_DIGITS && rest <= limit; limit *= 10) {
            count++;
        }
        byte[] text = new byte[whole < 0 ? count + 1 : count];
        text[0] = '-';
        int at = text.length;
        for (; rest <= -10; count -= 2) {
            long higher = rest / 100;
            int pair = (int) (higher * 100 - rest);
            text[--at] = (byte) ('0' + pair % 10);
            text[--at] = (byte) ('0' + pair / 10);
            rest = higher;
        }
        if (count > 0) {
            text[at - 1] = (byte) ('0' - rest);
        }
        return text;
    }

    int exponent() {
        return exponent;
    }

    /** Returns how many digits there are without the zeros at the end, but at least one. */
    int significantDigits() {
        int count = digits.length;
        while (count > 1 && digits[count - 1] == '0') {
            count--;
        }
        return count;
    }

    /** Returns the form "-12.50". */
    byte[] plain(int decimals, boolean alwaysPoint) {
        return layOut(Math.min(0, exponent), exponent + 1, decimals, alwaysPoint, 0);
    }

    /** Returns the form "-1.250e+01". */
    byte[] scientific(int decimals, boolean alwaysPoint) {
        int size = Math.abs(exponent);
        int places = size < 100 ? 2 : 3;
        byte[] text = layOut(0, 1, decimals, alwaysPoint, places + 2);
        int at = text.length;
        for (int i = 0; i < places; i++, size /= 10) {
            text[--at] = (byte) ('0' + size % 10);
        }
        text[--at] = (byte) (exponent < 0 ? '-' : '+');
        text[at - 1] = 'e';
        return text;
    }

    /** Writes the digits from one index on, with the point before another, and leaves some room. */
    private byte[] layOut(int first, int point, int decimals, boolean alwaysPoint, int spare) {
        boolean hasPoint = alwaysPoint || decimals > 0;
        int signs = (negative ? 1 : 0) + (hasPoint ? 1 : 0);
        byte[] text = new byte[signs + point - first + decimals + spare];
        int at = 0;
        if (negative) {
            text[at++] = '-';
        }
        for (int index = first; index < point; index++) {
            text[at++] = digit(index);
        }
        if (hasPoint) {
            text[at++] = '.';
        }
        for (int index = point; index < point + decimals; index++) {
            text[at++] = digit(index);
        }
        return text;
    }

    private byte digit(int index) {
        return index >= 0 && index < digits.length ? digits[index] : (byte) '0';
    }

    private static RoundedDecimal of(double number, BigDecimal size) {
        byte[] digits = size.unscaledValue().toString().getBytes(ISO_8859_1);
        return new RoundedDecimal(number, digits, size.scale());
    }

    /** Returns the whole number nearest to {@code size * 10^power}, if that is quick to find. */
    private static long scale(double size, int power) {
        if (Math.abs(power) >= POWERS.length) {
            return OUT_OF_RANGE;
        }
        double factor = POWERS[Math.abs(power)];
        double scaled = power < 0 ? size / factor : size * factor;
        if (scaled >= 0x1p52) {
            return power < 0 || scaled >= 0x1p62
                    ? OUT_OF_RANGE
                    : (long) scaled + (long) Math.rint(Math.fma(size, factor, -scaled));
        }
        double nearest = Math.rint(scaled);
        if (Math.abs(scaled - nearest) != 0.5) {
            return (long) nearest;
        }
        double lost = power < 0 ? Math.fma(-scaled, factor, size) : Math.fma(size, factor, -scaled);
        return (long) (lost == 0 ? nearest : scaled + Math.copySign(0.5, lost));
    }
}
