package dev.olivine.lua.value;

import static dev.olivine.lua.value.RoundedDecimal.POWERS;

/**
 * Reads a number from bytes, taking as much as C's {@code strtod} or {@code strtoul} would.
 *
 * <p>If a numeral's digits and its power of ten are both exact as doubles, one multiplication or
 * division rounds it correctly. The 17 digits of a double that was printed in full need one more
 * step. Any other numeral is shortened and left to the JDK.
 */
public final class NumeralReader {
    /** Below this, a mantissa has room for another digit. */
    private static final long ROOM_FOR_A_DIGIT = 100_000_000_000_000_000L;

    /** Far more than the relative error of a quotient's correction. */
    private static final double MARGIN = 0x1p-40;

    private static final int BLOCK_BYTES = 1 << 12;
    private static final int STEPS_PER_BLOCK = BLOCK_BYTES / Long.BYTES;

    /** Of the digits after so many, all that matters for rounding is whether any is not zero. */
    private static final int MAX_SIGNIFICANT_DIGITS = 800;

    /** No string has enough digits to make up for a larger exponent. */
    private static final long MAX_EXPONENT = 1L << 40;

    /** With this exponent, the digits that are kept give zero or infinity. */
    private static final int MAX_USEFUL_EXPONENT = 100_000;

    private static final int NOT_A_DIGIT = Character.MAX_RADIX;

    private final byte[] text;
    private final int end;
    private final Meter meter;
    private int position;

    public NumeralReader(byte[] text, int from, int to, Meter meter) {
        this.meter = meter;
        this.text = text;
        this.position = from;
        this.end = to;
    }

    public int position() {
        return position;
    }

    /** Reads a number. If there is none, the position stays where it is. */
    public double read() {
        boolean negative = at(position) == '-';
        int start = afterSign(position);
        double size;
        if (hasHexPrefix(start) && startsMantissa(start + 2, 16)) {
            size = readMantissaAndExponent(start + 2, 16);
        } else if (startsMantissa(start, 10)) {
            size = readMantissaAndExponent(start, 10);
        } else {
            return readWord(start, negative);
        }
        return negative ? -size : size;
    }

    /** Reads a whole number, which a minus wraps around 2^64, and which goes no higher. */
    double readUnsigned(int base) {
        boolean negative = at(position) == '-';
        int next = afterSign(position);
        next += base == 16 && hasHexPrefix(next) && digit(next + 2) < base ? 2 : 0;
        long value = 0;
        boolean overflows = false;
        while (digit(next) < base) {
            long shifted = value * base;
            overflows |= Math.unsignedMultiplyHigh(value, base) != 0;
            value = shifted + digit(next++);
            overflows |= Long.compareUnsigned(value, shifted) < 0;
            position = next;
        }
        long bits = overflows ? -1 : negative ? -value : value;
        return bits >= 0 ? bits : 2.0 * (bits >>> 1 | (bits & 1));
    }

    void skipSpace() {
        while (at(position) == ' ' || (at(position) >= '\t' && at(position) <= '\r')) {
            position++;
        }
    }

    /** Returns whether only space is left before the end, or before a NUL. */
    boolean isFinished() {
        skipSpace();
        return at(position) == 0;
    }

    private double readMantissaAndExponent(int start, int base) {
        long mantissa = 0;
        boolean fits = base == 10;
        int next = start;
        for (int digit; (digit = digit(next)) < base; next++) {
            fits &= mantissa < ROOM_FOR_A_DIGIT;
            mantissa = mantissa * 10 + digit;
        }
        int wholeDigits = next - start;
        int decimals = 0;
        if (at(next) == '.') {
            for (int digit; (digit = digit(++next)) < base; decimals++) {
                fits &= mantissa < ROOM_FOR_A_DIGIT;
                mantissa = mantissa * 10 + digit;
            }
        }
        position = next;
        long exponent = (at(next) | ' ') == (base == 10 ? 'e' : 'p') ? readExponent() : 0;
        double quick = fits ? scale(mantissa, exponent - decimals) : Double.NaN;
        return Double.isNaN(quick) ? convert(start, next, wholeDigits, exponent, base) : quick;
    }

    /** Returns {@code mantissa * 10^power} correctly rounded, or NaN if that is hard to find. */
    private static double scale(long mantissa, long power) {
        double rounded = (double) mantissa;
        long lost = mantissa - (long) rounded;
        if (power == 0) {
            return rounded;
        } else if (Math.abs(power) >= POWERS.length) {
            return Double.NaN;
        } else if (power > 0) {
            return lost == 0 ? rounded * POWERS[(int) power] : Double.NaN;
        }
        double divisor = POWERS[(int) -power];
        double quotient = rounded / divisor;
        if (lost == 0) {
            return quotient;
        }
        // The remainder of a division is exact. Only next to a tie does the rest's error matter.
        double correction = (Math.fma(-quotient, divisor, rounded) + (double) lost) / divisor;
        double result = quotient + correction * (1 - MARGIN);
        return result == quotient + correction * (1 + MARGIN) ? result : Double.NaN;
    }

    /** Reads an exponent from its letter on, unless no digit follows. */
    private long readExponent() {
        boolean negative = at(position + 1) == '-';
        long size = 0;
        for (int next = afterSign(position + 1); digit(next) < 10; position = ++next) {
            size = Math.min(size * 10 + digit(next), MAX_EXPONENT);
        }
        return negative ? -size : size;
    }

    private double convert(int from, int to, int wholeDigits, long exponent, int base) {
        StringBuilder numeral = new StringBuilder(base == 10 ? "0." : "0x0.");
        int first = from;
        long point = wholeDigits;
        for (; first < to && (at(first) == '0' || at(first) == '.'); first++) {
            point -= text[first] == '0' ? 1 : 0;
        }
        for (int i = first; i < to; i++) {
            boolean isKept = i - first < MAX_SIGNIFICANT_DIGITS;
            if (at(i) != '.' && (isKept || text[i] != '0')) {
                numeral.append((char) text[i]);
                if (!isKept) {
                    break;
                }
            }
        }
        long power = exponent + (base == 10 ? point : 4 * point);
        numeral.append(base == 10 ? 'e' : 'p');
        numeral.append(Math.clamp(power, -MAX_USEFUL_EXPONENT, MAX_USEFUL_EXPONENT));
        return Double.parseDouble(numeral.toString());
    }

    /** Reads "inf", "infinity", "nan" or "nan(word)", in any case. */
    private double readWord(int start, boolean negative) {
        if (has(start, "inf")) {
            position = start + (has(start, "infinity") ? "infinity" : "inf").length();
            return negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        } else if (!has(start, "nan")) {
            return 0;
        }
        position = start + "nan".length();
        if (at(position) == '(') {
            int next = position + 1;
            while (at(next) == '_' || digit(next) != NOT_A_DIGIT) {
                next++;
            }
            position = at(next) == ')' ? next + 1 : position;
        }
        return Math.copySign(Double.NaN, negative ? -1.0 : 1.0);
    }

    private boolean has(int offset, String lowerCaseWord) {
        for (int i = 0; i < lowerCaseWord.length(); i++) {
            if ((at(offset + i) | ' ') != lowerCaseWord.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private boolean hasHexPrefix(int offset) {
        return at(offset) == '0' && (at(offset + 1) | ' ') == 'x';
    }

    private boolean startsMantissa(int offset, int base) {
        return digit(at(offset) == '.' ? offset + 1 : offset) < base;
    }

    private int afterSign(int offset) {
        return at(offset) == '-' || at(offset) == '+' ? offset + 1 : offset;
    }

    private int digit(int offset) {
        int c = at(offset);
        if (c >= '0' && c <= '9') {
            return c - '0';
        }
        int letter = c | ' ';
        return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : NOT_A_DIGIT;
    }

    /** Every loop reads through here, so a script can be stopped within a long numeral. */
    private int at(int offset) {
        if ((~offset & BLOCK_BYTES - 1) == 0) {
            meter.spend(STEPS_PER_BLOCK);
        }
        return offset < end ? text[offset] : 0;
    }
}
