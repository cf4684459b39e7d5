package dev.olivine.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** Reads numbers as C's {@code strtod} does, and writes them as its {@code printf} does. */
public final class Numerals {
    /** The significant digits that {@code tostring} keeps. */
    private static final int PRECISION = 14;

    /** {@code %g} writes a smaller power of ten than this as an exponent. */
    private static final int LEAST_PLAIN_EXPONENT = -4;

    private static final int MAX_EXACT_DIGITS = 15;

    private Numerals() {}

    /**
     * Returns the number that the bytes spell, with any space around it, or else null. As in Lua
     * 5.1, whatever follows a NUL is ignored.
     */
    public static @Nullable Double parse(byte[] text, int from, int to, Meter meter) {
        double integer = parseInteger(text, from, to);
        return Double.isNaN(integer) ? parseInFull(text, from, to, meter) : Double.valueOf(integer);
    }

    /** Returns the number that up to 15 digits spell, perhaps after a minus, and otherwise NaN. */
    public static double parseInteger(byte[] text, int from, int to) {
        int first = from < to && text[from] == '-' ? from + 1 : from;
        if (first == to || to - first > MAX_EXACT_DIGITS) {
            return Double.NaN;
        }
        long size = 0;
        int at = first;
        do {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                return Double.NaN;
            }
            size = 10 * size + digit;
        } while (++at != to);
        return first == from ? (double) size : -(double) size;
    }

    private static @Nullable Double parseInFull(byte[] text, int from, int to, Meter meter) {
        NumeralReader reader = new NumeralReader(text, from, to, meter);
        reader.skipSpace();
        int start = reader.position();
        double number = reader.read();
        return reader.position() > start && reader.isFinished() ? Double.valueOf(number) : null;
    }

    /** Like {@link #parse}, for a whole number as C's {@code strtoul} reads it. */
    public static @Nullable Double parseUnsigned(byte[] text, int base, Meter meter) {
        NumeralReader reader = new NumeralReader(text, 0, text.length, meter);
        reader.skipSpace();
        int start = reader.position();
        double number = reader.readUnsigned(base);
        return reader.position() > start && reader.isFinished() ? Double.valueOf(number) : null;
    }

    /** Returns a number as {@code %.14g} prints it. */
    public static byte[] format(double number) {
        return format(number, PRECISION);
    }

    /** Returns a number as {@code %.Ng} prints it. */
    public static byte[] format(double number, int precision) {
        long whole = (long) number;
        if (whole == number && whole != 0 && RoundedDecimal.fits(whole, precision)) {
            return RoundedDecimal.digitsOf(whole);
        }
        return general(number, precision, false);
    }

    /** Returns a number as {@code %d} prints it. */
    public static byte[] formatWhole(long number) {
        return RoundedDecimal.digitsOf(number);
    }

    /** Returns {@code %.Ng}. The alternate form, C's flag '#', keeps the point and the zeros. */
    public static byte[] general(double number, int precision, boolean alternate) {
        if (!Double.isFinite(number)) {
            return nonFinite(number);
        }
        int digits = Math.max(1, precision);
        RoundedDecimal rounded = RoundedDecimal.toDigits(number, digits);
        int shown = alternate ? digits : rounded.significantDigits();
        int exponent = rounded.exponent();
        return exponent < LEAST_PLAIN_EXPONENT || exponent >= digits
                ? rounded.scientific(shown - 1, alternate)
                : rounded.plain(Math.max(0, shown - 1 - exponent), alternate);
    }

    /** Returns {@code %.Ne}. The alternate form always has a point. */
    public static byte[] scientific(double number, int decimals, boolean alternate) {
        return Double.isFinite(number)
                ? RoundedDecimal.toDigits(number, decimals + 1).scientific(decimals, alternate)
                : nonFinite(number);
    }

    /** Returns {@code %.Nf}. The alternate form always has a point. */
    public static byte[] fixed(double number, int decimals, boolean alternate) {
        return Double.isFinite(number)
                ? RoundedDecimal.toDecimals(number, decimals).plain(decimals, alternate)
                : nonFinite(number);
    }

    private static byte[] nonFinite(double number) {
        String sign = Double.doubleToRawLongBits(number) < 0 ? "-" : "";
        return sign.concat(Double.isNaN(number) ? "nan" : "inf").getBytes(ISO_8859_1);
    }
}
