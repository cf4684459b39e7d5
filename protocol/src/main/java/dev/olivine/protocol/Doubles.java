package dev.olivine.protocol;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Parses and prints sorted-set scores as Valkey does. */
public final class Doubles {
    /** Enough bytes for the longest text of a double, such as "-1234567890123456700000000". */
    public static final int MAX_LENGTH = 32;

    /** Whole numbers up to this size print with all their digits. */
    private static final double LARGEST_WHOLE = 0x1p62;

    private Doubles() {}

    /**
     * Reads a whole range as a score: a decimal with an optional sign and exponent, or an infinity.
     *
     * @throws NumberFormatException if it is anything else, or too large or too small for a double
     */
    public static double parse(byte[] array, int offset, int length) {
        return DoubleSyntax.read(array, offset, offset + length, true);
    }

    /**
     * Parses a score bound, after any "(". Unlike a score, it may be empty, which means zero, or
     * out of range, which means infinity or zero. Like a C string, it ends at the first NUL.
     *
     * @throws NumberFormatException if it is not a number
     */
    public static double parseBound(byte[] array, int offset, int length) {
        int end = offset;
        while (end < offset + length && array[end] != 0) {
            end++;
        }
        return end == offset ? 0 : DoubleSyntax.read(array, offset, end, false);
    }

    /**
     * Parses a score from Redis's log or stream. Unlike Valkey, Redis accepts hexadecimal, and some
     * numbers that round to zero.
     *
     * @throws NumberFormatException if it is not a number
     */
    public static double parseAsRedis(byte[] array, int offset, int length) {
        for (int at = offset + 1; at < offset + Math.min(length, 3); at++) {
            if ((array[at] | 0x20) == 'x') {
                String text = new String(array, offset, length, StandardCharsets.ISO_8859_1);
                return Double.parseDouble(
                        text.contains("p") || text.contains("P") ? text : text + "p0");
            }
        }
        return DoubleSyntax.read(array, offset, offset + length, false);
    }

    public static byte[] toBytes(double value) {
        if (isWhole(value)) {
            return Integers.toBytes((long) value);
        }
        byte[] text = new byte[MAX_LENGTH];
        return Arrays.copyOf(text, write(value, text, 0));
    }

    /** As {@link #toBytes}, but a whole number with over seven zeros at its end has an exponent. */
    public static byte[] toShortestBytes(double value) {
        if (Double.compare(value, 0.0) == 0) {
            return toBytes(value);
        }
        byte[] text = new byte[MAX_LENGTH];
        return Arrays.copyOf(text, writeAny(value, text, 0));
    }

    /**
     * Writes a value at an offset that has {@link #MAX_LENGTH} bytes of room, and returns the
     * offset after it. It may overwrite any of that room.
     */
    public static int write(double value, byte[] target, int offset) {
        if (isWhole(value)) {
            return Integers.writeOver((long) value, target, offset);
        }
        return writeAny(value, target, offset);
    }

    private static int writeAny(double value, byte[] target, int offset) {
        if (Double.isNaN(value)) {
            return put("nan", target, offset);
        }
        if (value == 0) {
            return put("-0", target, offset);
        }
        int at = value < 0 ? put("-", target, offset) : offset;
        if (Double.isInfinite(value)) {
            return put("inf", target, at);
        }
        DecimalDigits digits = DecimalDigits.of(Math.abs(value));
        return layOut(digits.value(), digits.scale(), target, at);
    }

    /** Returns whether a value prints as a long. Comparing bits excludes negative zero. */
    private static boolean isWhole(double value) {
        return Math.abs(value) <= LARGEST_WHOLE
                && Double.doubleToRawLongBits((double) (long) value)
                        == Double.doubleToRawLongBits(value);
    }

    /** Writes {@code digits} times ten to the {@code scale}. */
    private static int layOut(long digits, int scale, byte[] text, int start) {
        int count = Integers.length(digits);
        int exponent = count + scale - 1;
        if (scale >= 0 && scale <= 7) {
            int end = Integers.write(digits, text, start);
            Arrays.fill(text, end, end + scale, (byte) '0');
            return end + scale;
        } else if (scale < 0 && (scale > -7 || Math.abs(exponent) < 4)) {
            return withPoint(digits, Math.max(exponent + 1, 1), -scale, text, start);
        }
        int at =
                count > 1
                        ? withPoint(digits, 1, count - 1, text, start)
                        : Integers.write(digits, text, start);
        return Integers.write(exponent, text, put(exponent < 0 ? "e" : "e+", text, at));
    }

    /** Writes so many digits before a point and so many after it, with zeros first if need be. */
    private static int withPoint(long digits, int before, int after, byte[] text, int start) {
        int point = start + before;
        if (before + after <= Long.BYTES) {
            Integers.writeAround(digits, before, after, text, start);
        } else {
            Integers.writePadded(digits, text, start + 1, point + 1 + after);
            System.arraycopy(text, start + 1, text, start, before);
        }
        text[point] = '.';
        return point + 1 + after;
    }

    private static int put(String word, byte[] target, int offset) {
        for (int i = 0; i < word.length(); i++) {
            target[offset + i] = (byte) word.charAt(i);
        }
        return offset + word.length();
    }
}
