package dev.olivine.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The arithmetic of INCRBYFLOAT and HINCRBYFLOAT.
 *
 * <p>Numbers have the syntax and range of the C {@code long double} that Redis uses, and print with
 * its 17 decimal places. They are added in decimal, so 0.1 + 0.2 is 0.3 on every machine. The range
 * keeps each number under 10,000 digits, whatever exponent a client sends. Nearly all numbers fit a
 * {@link FixedPoint}, which adds them without a {@code BigDecimal}.
 */
public final class Decimals {
    /** A longer text is not a number. */
    public static final int MAX_LENGTH = 5 * 1024 - 1;

    /** The largest finite number. */
    public static final BigDecimal LARGEST = new BigDecimal("1.18973149535723176502e4932");

    private static final BigDecimal SMALLEST = new BigDecimal("1.83e-4951");

    /** Exponents are clamped to this, since no mantissa of MAX_LENGTH could offset a larger one. */
    private static final BigInteger MAX_EXPONENT = BigInteger.valueOf(40_000);

    private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");
    private static final Pattern DECIMAL =
            Pattern.compile("(?i)([+-]?)(?=\\.?\\d)(\\d*+)\\.?(\\d*+)(?:e([+-]?\\d+))?");
    private static final Pattern HEXADECIMAL =
            Pattern.compile(
                    "(?i)([+-]?)0x(?=\\.?[\\da-f])([\\da-f]*+)\\.?([\\da-f]*+)(?:p([+-]?\\d+))?");

    private Decimals() {}

    /**
     * Adds two numbers, each given as a range of text, and prints the sum.
     *
     * @throws NumberFormatException if either is not a number in range
     * @throws ArithmeticException if either is infinite, or the sum is out of range
     */
    public static byte[] add(
            byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        FixedPoint left = FixedPoint.parse(a, aOffset, aLength);
        FixedPoint right = FixedPoint.parse(b, bOffset, bLength);
        if (left == null || right == null) {
            return add(parse(a, aOffset, aLength), parse(b, bOffset, bLength));
        }
        byte[] text = new byte[FixedPoint.MAX_LENGTH];
        return Arrays.copyOf(text, left.plus(right).write(text, 0));
    }

    private static byte[] add(BigDecimal left, BigDecimal right) {
        BigDecimal sum = left.add(right);
        if (overflows(left) || overflows(right) || overflows(sum)) {
            throw new ArithmeticException("not finite");
        }
        return format(sum);
    }

    /** Prints a finite number, with no exponent and no zeros at the end of its fraction. */
    public static byte[] format(BigDecimal number) {
        BigDecimal rounded =
                number.scale() > FixedPoint.PLACES
                        ? number.setScale(FixedPoint.PLACES, RoundingMode.HALF_EVEN)
                        : number;
        String text = rounded.toPlainString();
        int end = text.length();
        while (rounded.scale() > 0 && text.charAt(end - 1) == '0') {
            end--;
        }
        return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end).getBytes(ISO_8859_1);
    }

    /** Reads a number. An infinity comes back as a value that {@link #overflows}. */
    public static BigDecimal parse(byte[] bytes, int offset, int length) {
        if (length > MAX_LENGTH) {
            throw new NumberFormatException();
        }
        String text = new String(bytes, offset, length, ISO_8859_1);
        if (isShortAndPlain(text)) {
            return new BigDecimal(text);
        }
        Matcher parts = DECIMAL.matcher(text);
        BigDecimal value;
        if (parts.matches()) {
            value =
                    mantissa(parts, 10)
                            .scaleByPowerOfTen(exponent(parts) - parts.group(3).length());
        } else if (parts.usePattern(HEXADECIMAL).matches()) {
            int shift = exponent(parts) - 4 * parts.group(3).length();
            BigDecimal base = shift < 0 ? new BigDecimal("0.5") : BigDecimal.TWO;
            value = mantissa(parts, 16).multiply(base.pow(Math.abs(shift)));
        } else if (INFINITY.matcher(text).matches()) {
            return LARGEST.scaleByPowerOfTen(1)
                    .multiply(BigDecimal.valueOf(text.startsWith("-") ? -1 : 1));
        } else {
            throw new NumberFormatException();
        }
        if (value.signum() == 0) {
            return BigDecimal.ZERO;
        }
        if (overflows(value) || value.abs().compareTo(SMALLEST) < 0) {
            throw new NumberFormatException();
        }
        return value;
    }

    /**
     * Returns whether a text has only digits and points after its sign, and so is surely in range.
     */
    private static boolean isShortAndPlain(String text) {
        boolean plain = text.length() <= FixedPoint.MAX_LENGTH;
        for (int at = text.startsWith("-") ? 1 : 0; plain && at < text.length(); at++) {
            char next = text.charAt(at);
            plain = next == '.' || (next >= '0' && next <= '9');
        }
        return plain;
    }

    private static BigDecimal mantissa(Matcher parts, int radix) {
        return new BigDecimal(
                new BigInteger(parts.group(1) + parts.group(2) + parts.group(3), radix));
    }

    private static int exponent(Matcher parts) {
        BigInteger exponent = new BigInteger(Objects.requireNonNullElse(parts.group(4), "0"));
        return exponent.min(MAX_EXPONENT).max(MAX_EXPONENT.negate()).intValue();
    }

    /** Returns whether a number counts as infinite. */
    public static boolean overflows(BigDecimal value) {
        return value.abs().compareTo(LARGEST) > 0;
    }
}
